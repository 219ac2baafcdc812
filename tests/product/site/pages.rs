//! What the server answers.

use std::process::Command;

use super::*;

#[test]
fn a_recording_shows_its_terms_and_its_doubts() {
    let library = Library::open();
    let harbour = library.server.get(&format!("/recordings/{}", library.harbour));
    for expected in ["Machine transcript", "CC BY 4.0", "Town archive", "mailto:desk@example.org"] {
        assert!(harbour.text().contains(expected), "{expected}");
    }
    let doubts = harbour.text().split("title=\"Doubtful").skip(1);
    let doubts: Vec<_> = doubts.map(|rest| rest.split(['>', '<']).nth(1).unwrap()).collect();
    assert_eq!(doubts, ["never"]);
    let mill = library.server.get(&format!("/recordings/{}", library.mill));
    assert!(mill.text().contains("Describes an accident.") && mill.text().contains("196X"));
    assert!(mill.text().contains("javascript:go()") && !mill.text().contains("\"javascript:"));
}

#[test]
fn a_passage_has_a_citation_with_the_address_that_the_caller_used() {
    let Library { server, harbour, .. } = &Library::open();
    let passage = |span: &str| format!("/recordings/{harbour}/passage?{span}");
    let proxied = [("host", "sound.example.org"), ("x-forwarded-proto", "https")];
    let page = server.request("GET", &passage("from=0:00.5&to=1.5"), &proxied);
    let citation = format!(
        "Ann Reed. “Harbour news.” 1944-05-02. Sound recording, 0:00–0:01. Radio. Town archive. \
        https://sound.example.org/recordings/{harbour}?t=0.5"
    );
    assert!(
        page.text().contains(&citation) && page.text().contains(">new day<"),
        "{}",
        page.text()
    );
    assert!(server.get(&passage("from=11")).text().contains(">and the boats went home.<"));
    for span in ["", "from=x", "from=-1", "from=NaN", "from=3&to=2", "from=1e6", "from=1&to=x"] {
        assert_eq!(server.get(&passage(span)).status, 400, "{span}");
    }
}

#[test]
fn a_clip_holds_its_span_and_is_only_given_where_the_catalogue_allows() {
    let Library { desk, server, harbour, mill, private } = &Library::open();
    let clip = |id: &str| server.get(&format!("/recordings/{id}/clip.mp3?from=5&to=8"));
    assert_eq!([mill, private].map(|id| clip(id).status), [403, 404]);
    desk.write("clip.mp3", clip(harbour).body);

    let (part, whole) = (samples_of(&desk.path("clip.mp3")), samples_of(&sample(DROUGHT)));
    let middle = &part[16_000..24_000];
    let likeness = |&at: &usize| {
        (whole[at + 16_000..].iter().zip(middle).map(|(a, b)| a * b).sum::<f32>() * 1e3) as i64
    };
    let start = (72_000..80_000).max_by_key(likeness).unwrap();
    let [from, to] = [start, start + part.len()].map(|samples| samples as f64 / 16_000.0);
    assert!((4.65..4.8).contains(&from) && (8.19..8.3).contains(&to), "{from} to {to}");

    let tags = Ran::of(Command::new("ffmpeg").arg("-i").arg(desk.path("clip.mp3"))).err;
    for expected in ["Ann Reed. “Harbour news.”", ": Harbour news", ": CC BY 4.0"] {
        assert!(tags.contains(expected), "{tags}");
    }
}

#[test]
fn asking_for_the_head_of_a_sign_in_link_does_not_spend_it() {
    let desk = Desk::without_model();
    let server = desk.serve(&[]);
    let link = server.sign_in.strip_prefix(&server.address).unwrap();
    assert!(!server.request("HEAD", link, &[]).headers.contains_key("set-cookie"));
    assert!(server.get(link).headers.contains_key("set-cookie"));
}

#[test]
fn the_sitemap_lists_public_recordings_even_to_staff() {
    let library = Library::open();
    let server = &library.server;
    let signed_in = server.get(server.sign_in.strip_prefix(&server.address).unwrap());
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let sitemap = server.request("GET", "/sitemap.xml", &[("cookie", cookie)]);
    let listed = sitemap.text().split("<loc>").skip(1).map(|rest| rest.split('<').next().unwrap());
    let [harbour, mill] = [&library.harbour, &library.mill].map(|id| format!("/recordings/{id}"));
    assert_eq!(listed.collect::<Vec<_>>(), ["/", &harbour, &mill].map(|path| library.at(path)));
    assert!(server.get("/robots.txt").text().contains(&library.at("/sitemap.xml")));
}

#[test]
fn a_possible_hit_says_what_the_transcript_has_and_can_be_turned_off() {
    let desk = Desk::without_model();
    let id = desk.plant("wall", "Then Gorbachev spoke of the wall.", true);
    let server = desk.serve(&[]);
    let hedge = "May have said “gorbachov”. The transcript has “Gorbachev”.";
    for path in ["/search".into(), format!("/recordings/{id}")] {
        let page = |rest: &str| server.get(&format!("{path}?q=gorbachov{rest}"));
        assert!(page("").text().contains(hedge), "{}", page("").text());
        assert!(!page("&possible=false").text().contains("<mark"), "{path}");
    }
}
