//! References are read, and refused, as imported transcripts are.

use super::*;
use crate::texts::files::docx;

fn word_error_rate(desk: &Desk) -> f64 {
    desk.json(&["eval", "transcripts"])["wer"].as_f64().unwrap()
}

#[test]
fn a_typed_reference_is_scored_without_its_headings() {
    let (desk, _) = desk();
    let turns =
        laid_out("{N} (00:0{S}):\n{W}\n\n").replace("Tom Reed (", "FINDING WORK\n\nTom Reed (");
    let typed =
        format!("Interview with Ada Lane\nDate: 4 May 1975\n\n{turns}Typed by a volunteer\n");
    let paragraph = |line: &str| format!("<w:p><w:r><w:t>{line}</w:t></w:r></w:p>");
    for (name, content) in [
        ("OH-1.txt", typed.clone().into_bytes()),
        ("OH-1.docx", docx(&typed.lines().map(paragraph).collect::<String>())),
        ("OH-1.rtf", format!("{{\\rtf1 {}}}", typed.replace('\n', "\\par ")).into_bytes()),
    ] {
        desk.write(name, content);
        let ran = desk.run(&["eval", "references", "add", name]);
        assert!(ran.code == 0 && ran.err.contains("Ada Lane FINDING WORK Typed by"), "{}", ran.err);
        assert_eq!(word_error_rate(&desk), 0.0, "{name}");
        desk.write("heard.txt", said());
        assert_eq!(
            desk.json(&["eval", "transcripts", "--ref", name, "--hyp", "heard.txt"])["wer"],
            0.0
        );
    }
    // Speech that the recogniser lost still counts.
    desk.write("OH-1.txt", typed.replace("We came", "Good day to you, Tom. We came"));
    desk.json(&["eval", "references", "add", "OH-1.txt"]);
    assert_eq!(desk.json(&["eval", "transcripts"])["deletions"], 5);
}

#[test]
fn an_empty_or_wrong_reference_does_not_replace_a_good_one() {
    let (desk, id) = desk();
    desk.write("OH-1.txt", said());
    desk.json(&["eval", "references", "add", "OH-1.txt"]);
    let server = desk.serve(&[]);
    let (staff, wrong) = (server.as_role(Role::Administrator), "Zebras graze while quails hide.");
    for (text, cause) in [("", "it has no words"), (wrong, "does not fit")] {
        desk.write("OH-1.txt", text);
        desk.refuses(&["eval", "references", "add", "OH-1.txt"], cause);
        let page = staff.upload("/accuracy", &[("recording", &id)], &[("a.txt", text.as_bytes())]);
        assert!(page.status == 400 && page.text().contains(cause), "{}", page.text());
        assert_eq!(word_error_rate(&desk), 0.0);
    }
    let forced = |text: &str| {
        staff.upload("/accuracy", &[("force", "on")], &[("OH-1.txt", text.as_bytes())]).status
    };
    assert_eq!([forced(""), forced(wrong)], [400, 303]);
    assert!(word_error_rate(&desk) > 100.0);
}

#[test]
fn an_empty_reference_file_is_not_scored_in_silence() {
    let desk = Desk::without_model();
    desk.write("said.txt", "\n");
    desk.write("heard.txt", said());
    let ran = desk.run(&["eval", "transcripts", "--ref", "said.txt", "--hyp", "heard.txt"]);
    assert!(ran.err.contains("said.txt: it has no words"), "{}", ran.err);
}
