//! Every route, as every kind of viewer, for every kind of restriction.

use std::io::{Cursor, Read};

use hearken::archive::{Access, Role, Selection};
use hearken::formats::transcript::Format;

use super::routes::{Gives, ROUTES};
use super::*;
use crate::members::Member;

/// The stem of a word that is never said.
const UNSAID: &str = "xylogh";
/// `#` is the stem of a secret word. These ask for it rightly, misspelt, by its start, in a phrase
/// and as what the recogniser nearly wrote.
const SEARCHES: [&str; 6] = ["#ar", "#or", "#*", "%22river+#ar%22", "#arish", "harbour+mill"];
const FORM: &[u8] =
    b"access=public&confirm=yes&from=4&to=6&t=4&what=archive&audience=staff&role=administrator";

struct Case {
    /// Its secret word is this and "ar".
    stem: &'static str,
    id: String,
    /// The least role that is told of the recording, and the least that gets its secret.
    listed_for: Option<Role>,
    heard_by: Option<Role>,
    is_removed: bool,
}

impl Case {
    fn title(&self) -> String {
        format!("tape{}", self.stem.chars().rev().collect::<String>())
    }

    fn is_listed_for(&self, role: Option<Role>) -> bool {
        !self.is_removed && role >= self.listed_for
    }

    fn is_heard_by(&self, role: Option<Role>) -> bool {
        !self.is_removed && role >= self.heard_by
    }
}

/// All are public, and have been searched, before they are restricted under the running server.
fn cases(desk: &Desk, server: &Server) -> Vec<Case> {
    let (reader, staff) = (Some(Role::Reader), Some(Role::Editor));
    let kinds: [(_, &[&str], _, _); 8] = [
        ("timbuk", &["publish", "ID"], None, None),
        ("quixot", &[], staff, staff),
        ("jalopi", &["restrict", "ID"], staff, staff),
        ("fuchsi", &["restrict", "ID", "--readers"], reader, reader),
        ("wombli", &["restrict", "ID", "--until", "2990-01-01"], None, staff),
        ("zanzib", &["seal", "ID", "4", "6.001", "--note", "zanzibar"], None, staff),
        ("kumqua", &["seal", "ID", "4", "6.001", "--until", "2990-01-01"], None, staff),
        ("gryphv", &["remove", "ID"], None, None),
    ];
    let case = |(stem, command, listed_for, heard_by): (_, &[&str], _, _)| {
        let is_removed = command.contains(&"remove");
        let mut case = Case { stem, id: String::new(), listed_for, heard_by, is_removed };
        case.id = public_tape(desk, &case.title(), &format!("{stem}ar"));
        assert_eq!(server.search(&format!("{stem}ar"))["total"], 1);
        if command.is_empty() {
            let named = [Selection::Named(case.id.clone())];
            opened(desk, &case.id).0.set_access(&named, Access::Unpublished).unwrap();
        } else {
            desk.json(
                &command
                    .iter()
                    .map(|&part| if part == "ID" { &case.id } else { part })
                    .collect::<Vec<_>>(),
            );
        }
        case
    };
    kinds.into_iter().map(case).collect()
}

/// The headers and the body in lower case, with a zip file such as a DOCX unpacked.
pub fn readable(answer: &Answer) -> String {
    let mut bytes = answer.body.clone();
    if let Ok(mut zip) = zip::ZipArchive::new(Cursor::new(&answer.body)) {
        for at in 0..zip.len() {
            zip.by_index(at).unwrap().read_to_end(&mut bytes).unwrap();
        }
    }
    let headers = answer.headers.iter().filter(|(name, _)| *name != "date");
    format!(
        "{} {:?} {}",
        answer.status,
        headers.collect::<Vec<_>>(),
        String::from_utf8_lossy(&bytes)
    )
    .to_lowercase()
}

struct Walk<'a> {
    desk: &'a Desk,
    cases: &'a [Case],
    member: &'a Member<'a>,
    role: Option<Role>,
}

impl Walk<'_> {
    /// Checks that an answer has nothing that this viewer may not have, beyond what they sent.
    fn check(&self, request: &str, answer: &Answer) -> String {
        let (text, who) = (readable(answer), self.role);
        assert!(answer.status < 500, "{request} failed for {who:?}");
        for case in self.cases {
            let has_word = text.contains(case.stem) && !request.contains(case.stem);
            assert!(!has_word || case.is_heard_by(who), "{request} gave {who:?} {}", case.stem);
            let has_title = text.contains(&case.title());
            assert!(!has_title || case.is_listed_for(who), "{request} gave {who:?} a title");
        }
        text
    }

    /// Whether the request gave away the case's secret word, tone or waveform.
    fn reveals(&self, request: &str, gives: Gives, case: &Case) -> bool {
        let filled = |id: &str, stem: &str| request.replace("{id}", id).replace('#', stem);
        let path = filled(&case.id, case.stem);
        let answer = self.member.get(&path);
        let text = self.check(&path, &answer);
        if request.split('?').next().unwrap().contains("{id}") && !case.is_listed_for(self.role) {
            let made_up = self.member.get(&filled("0123456789abcdef", case.stem));
            assert_eq!(text, readable(&made_up), "{path} is not like a made-up address");
        }
        if answer
            .headers
            .get("content-type")
            .is_some_and(|kind| kind.as_bytes().starts_with(b"audio/"))
        {
            return has_tone(&decoded(self.desk, &answer.body));
        }
        if gives == Gives::Waveform && answer.status == 200 {
            return json(answer).as_array().unwrap().iter().any(|peak| peak.as_u64() > Some(40));
        }
        if request.contains('#') {
            // The page repeats the query, so the test is whether an unsaid word gets another answer.
            return text.replace(case.stem, UNSAID)
                != readable(&self.member.get(&filled(&case.id, UNSAID)));
        }
        text.contains(case.stem)
    }

    fn route(&self, path: &str, gives: Gives, requests: &[&str]) {
        let formats: Vec<_> = Format::all().iter().map(|format| format.extension()).collect();
        let each = |request: &&str| -> Vec<String> {
            let mut blanks = [("{q}", &SEARCHES[..]), ("{format}", &formats[..])].into_iter();
            let (blank, values) =
                blanks.find(|(blank, _)| request.contains(blank)).unwrap_or(("", &[""]));
            values.iter().map(|value| request.replace(blank, value)).collect()
        };
        let requests: Vec<String> = requests.iter().flat_map(each).collect();
        if gives == Gives::Catalogue {
            let public = &self.cases[0];
            let answer = self.member.get(&requests[0].replace("{id}", &public.id));
            assert!(answer.text().contains(&public.title()), "{path} lists nothing");
        }
        let is_for_each = requests.iter().any(|one| one.contains("{id}") || one.contains('#'));
        for case in self.cases.iter().take(if is_for_each { usize::MAX } else { 1 }) {
            let found =
                requests.iter().filter(|request| self.reveals(request, gives, case)).count();
            let (who, stem) = (self.role, case.stem);
            assert!(found == 0 || case.is_heard_by(who), "{path} gave {who:?} {stem}");
            // Otherwise the test could pass by looking in the wrong way.
            let must = matches!(gives, Gives::Secret | Gives::Waveform) && case.is_heard_by(who);
            assert!(found > 0 || !must, "{path} did not give {who:?} {stem}");
        }
    }
}

#[test]
fn nothing_restricted_leaves_by_any_route() {
    let mut covered: Vec<_> = ROUTES.iter().map(|(path, ..)| *path).collect();
    let mut served = hearken::web::paths();
    served.retain(|path| {
        covered.iter().position(|known| known == path).map(|at| covered.remove(at)).is_none()
    });
    assert!(
        served.is_empty() && covered.is_empty(),
        "add {served:?} to routes.rs, and take out {covered:?}"
    );

    let desk = Desk::without_model();
    // The walk asks more often than one visitor may.
    let server = desk.serve(&["--requests-per-minute", "0"]);
    let cases = cases(&desk, &server);
    let (archive, _) = opened(&desk, &cases[0].id);
    super::routes::turn_everything_on(&archive);
    let signed_out = server.as_role(Role::Administrator);
    signed_out.post("/sign-out", &[]);
    let viewers = [
        (server.with_header("x-forwarded-for", "127.0.0.1".into()), None),
        (signed_out, None),
        (server.as_role(Role::Reader), Some(Role::Reader)),
        (server.with_token(Role::Reader), Some(Role::Reader)),
        (server.with_token(Role::Editor), Some(Role::Editor)),
        (server.as_role(Role::Administrator), Some(Role::Administrator)),
    ];
    let before = (archive.revision().unwrap(), archive.logged(None, 0..0).unwrap().0);
    for (member, role) in &viewers {
        for &(path, gives, requests) in ROUTES {
            let requests = if requests.is_empty() { &[path] } else { requests };
            assert!(requests.iter().all(|one| one.starts_with(path.split('{').next().unwrap())));
            let as_public = path.starts_with("/iiif/") || path == "/oai";
            let walk =
                Walk { desk: &desk, cases: &cases, member, role: role.filter(|_| !as_public) };
            let address = requests[0].replace("{id}", &cases[5].id).replace("{q}", "mill");
            let least = if let Gives::ToStaff(least) = gives { Some(least) } else { None };
            if *role < least {
                let statuses =
                    [member.get(&address), member.post(&address, &[])].map(|one| one.status);
                assert!(
                    statuses.iter().all(|status| [404, 405].contains(status)),
                    "{path} is open to {role:?}"
                );
            }
            walk.route(path, gives, requests);

            // Neither the public nor a form without its token changes anything.
            if *role < Some(Role::Editor) || member.header.0 == "cookie" {
                let kind = [("content-type", "application/x-www-form-urlencoded")];
                let answer = member.send("POST", &address, &kind, FORM);
                walk.check(&address, &answer);
                let is_forged = !member.form_token.is_empty() && role.is_some() && !as_public;
                assert!(!is_forged || answer.status >= 400, "{path} took a form without its token");
            }
        }
    }
    let unchanged = (archive.revision().unwrap(), archive.logged(None, 0..0).unwrap().0);
    assert_eq!(before, unchanged);

    // What staff export for the public is held to the public's rights.
    let (editor, _) = &viewers[4];
    let walk = Walk { desk: &desk, cases: &cases, member: editor, role: None };
    for what in ["txt", "vtt", "json", "csv", "pbcore"] {
        let export =
            editor.post("/desk/export/download", &[("what", what), ("audience", "public")]);
        let own =
            if ["txt", "json"].contains(&what) { cases[0].stem.into() } else { cases[0].title() };
        assert!(walk.check(what, &export).contains(&own), "{what} has nothing");
    }
}
