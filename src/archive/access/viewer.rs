//! Who is asking, and which recordings they get.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Viewer {
    Public,
    Reader,
    Staff,
    /// The public, as if the recording with this key were published. It is how staff preview that.
    Previewing(i64),
}

impl Viewer {
    /// The SQL condition for the recordings whose catalogue entries this viewer gets.
    pub(in crate::archive) fn may_know_of(self) -> String {
        let is_closed =
            "recordings.transcript IS NOT NULL AND recordings.access GLOB 'closed until *'";
        format!("({} OR {is_closed})", self.may_see())
    }

    /// The SQL condition on `recordings` that every read includes.
    pub(in crate::archive) fn may_see(self) -> String {
        format!("recordings.transcript IS NOT NULL AND {}", self.is_let_in())
    }

    /// The same, whether or not its ingest has finished.
    pub(in crate::archive) fn is_let_in(self) -> String {
        match self {
            Self::Public => "recordings.access = 'public'".into(),
            Self::Reader => "recordings.access IN ('public', 'readers only')".into(),
            Self::Staff => "TRUE".into(),
            Self::Previewing(key) => {
                format!("(recordings.access = 'public' OR recordings.key = {key})")
            }
        }
    }
}
