//! Files to save: a recording's transcript, and exports that are sent while they are being made.

use std::io::{self, BufWriter, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::Path;
use axum::http::HeaderName;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::sync::mpsc;

use crate::export::{Exposure, file_stem, transcript_file};
use crate::formats::transcript::Format;
use crate::web::http::failure::Failure;
use crate::web::http::site::{Caller, Visit};

/// A download that stalls for this long is given up, since it holds a snapshot of the database.
const PATIENCE: Duration = Duration::from_secs(600);

/// The headers of a file to save. RFC 6266 gives the name twice: in plain ASCII, and in full.
pub fn attachment(name: &str, media_type: &str) -> [(HeaderName, String); 2] {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-. ".contains(c), "_");
    let whole = utf8_percent_encode(name, NON_ALPHANUMERIC);
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    [
        (CONTENT_TYPE, format!("{media_type}{charset}")),
        (
            CONTENT_DISPOSITION,
            format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{whole}"),
        ),
    ]
}

pub async fn transcript(
    caller: Caller,
    Path((id, extension)): Path<(String, String)>,
) -> Result<impl IntoResponse, Failure> {
    let format = Format::with_extension(&extension).ok_or(Failure::NotFound)?;
    let file = caller.visit(move |visit| {
        let recording = visit.recording(&id)?;
        let ending = Exposure::of(visit.archive, &recording)?.name_ending();
        let name = format!("{}{ending}.{}", file_stem(&recording), format.extension());
        let content = transcript_file(visit.archive, visit.viewer, &recording, format)?;
        Ok((attachment(&name, format.media_type()), content))
    });
    file.await
}

struct Pipe(mpsc::Sender<io::Result<Bytes>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let send = self.0.send_timeout(Ok(Bytes::copy_from_slice(bytes)), PATIENCE);
        let sent = tokio::runtime::Handle::current().block_on(send);
        sent.map(|()| bytes.len()).map_err(|_| io::Error::other("the download was stopped"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What `write` writes, as fast as it is taken. A failure cuts the connection, so that half a file
/// cannot pass for the whole.
pub fn streamed(
    caller: Caller,
    write: impl FnOnce(Visit, &mut dyn Write) -> anyhow::Result<()> + Send + 'static,
) -> Body {
    let (sender, mut receiver) = mpsc::channel(8);
    tokio::spawn(async move {
        let mut out = BufWriter::with_capacity(1 << 16, Pipe(sender.clone()));
        let written = caller.visit_as_staff(move |visit| {
            let written = write(visit, &mut out).and_then(|()| Ok(out.flush()?));
            // Dropping it whole would send what is left.
            drop(out.into_parts());
            Ok(written?)
        });
        if let Err(failure) = written.await {
            let _ = sender.send(Err(io::Error::other(failure.explain().2))).await;
        }
    });
    Body::from_stream(futures_util::stream::poll_fn(move |context| receiver.poll_recv(context)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_file_name_can_end_its_header() {
        let [_, (_, header)] = attachment("é\"\r\n;.vtt", "text/vtt");
        assert_eq!(
            header,
            "attachment; filename=\"_____.vtt\"; filename*=UTF-8''%C3%A9%22%0D%0A%3B%2Evtt"
        );
    }
}
