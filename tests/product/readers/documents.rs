//! Transcripts in tables, Word documents, RTF and PDF.

use hearken::formats::segments::is_transcript_table;

use super::*;
use crate::texts::files::{docx, pdf, zip};

const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

fn relationship(kind: &str, target: &str) -> String {
    format!(
        r#"<Relationships><Relationship Id="r" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/></Relationships>"#
    )
}

/// A cell for each `|`, and a row for each line.
fn cells(table: &str, row: [&str; 2], cell: [&str; 2]) -> String {
    let of_line = |line: &str| {
        [row[0], cell[0], &line.replace('|', &[cell[1], cell[0]].concat()), cell[1], row[1]]
            .concat()
    };
    table.lines().map(of_line).collect()
}

fn word_table(table: &str) -> Vec<u8> {
    let rows =
        cells(table, ["<w:tr>", "</w:tr>"], ["<w:tc><w:p><w:r><w:t>", "</w:t></w:r></w:p></w:tc>"]);
    docx(&format!("<w:tbl>{}</w:tbl>", rows.replace('¶', "</w:t></w:r></w:p><w:p><w:r><w:t>")))
}

fn rtf_table(table: &str) -> String {
    format!(r"{{\rtf1 {}}}", cells(table, [r"\trowd ", r"\row "], [r"\pard\intbl ", r"\cell "]))
}

fn workbook(table: &str) -> Vec<u8> {
    let rows = cells(table, ["<row>", "</row>"], [r#"<c t="inlineStr"><is><t>"#, "</t></is></c>"]);
    zip(&[
        ("_rels/.rels", &relationship("officeDocument", "xl/workbook.xml")),
        (
            "xl/workbook.xml",
            r#"<workbook><sheets><sheet name="S" sheetId="1" r:id="r"/></sheets></workbook>"#,
        ),
        ("xl/_rels/workbook.xml.rels", &relationship("worksheet", "worksheets/s.xml")),
        ("xl/worksheets/s.xml", &format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")),
    ])
}

#[test]
fn a_table_gives_the_same_turns_in_any_file_and_order_of_columns() {
    for (headings, row) in [
        ("speaker|words|tags|timestamp\n", "{N}|{W}||00:0{S}\n"),
        ("Speaker Name|Start Time|End Time|Text\n", "{N}|00;00;0{S};00|00;00;{E};00|{W}\n"),
        ("start|end|speaker|text\n", "{S}.0|{E}.0|{N}:|{W}\n"),
        ("start|end|text\n", "{S}000|{E}000|{N}: {W}\n"),
        ("Hablante|Tiempo|Palabras\n", "{N}|[0:0{S}]|{W}\n"),
        ("File name|Speaker|Time|Text\n", "a.mp3|{N}|0:0{S}|{W}\n"),
        ("Project name|Narrator|Zeit|Text|End\n", "Mill Tapes|{N}|0:0{S}|{W}|0:{E}\n"),
        ("Time|Sprecher|Spanish text|Text\n", "0:0{S}|{N}|{W} {W}|{W}\n"),
        ("Timespan|Content|Speaker\n", "0:0{S}.0 - 0:{E}.0|{W}|{N}\n"),
        ("speaker|startMs|endMs|text\n", "{N}|{S}000|{E}000|{W}\n"),
        ("", "0:0{S}|0:{E}|{N}|{W}\n"),
    ] {
        let table = format!("{headings}{}", laid_out(row));
        for (name, content) in [
            ("a.csv", table.replace('|', ",").into_bytes()),
            ("a.tsv", table.replace('|', "\t").into_bytes()),
            ("a.xlsx", workbook(&table)),
            ("a.docx", word_table(&table)),
            ("a.rtf", rtf_table(&table).into_bytes()),
        ] {
            assert_eq!(shown(&read(name, content)), laid_out("{N}@{S} {W}\n"), "{name} {row}");
        }
    }
    let in_two_cells = word_table(&laid_out("{N}¶0:0{S}|{W}\n"));
    assert_eq!(shown(&read("a.docx", in_two_cells)), laid_out("{N}@{S} {W}\n"));
    assert_eq!(shown(&read("a.docx", word_table(&laid_out("{N}|{W}\n")))), laid_out("{N} {W}\n"));
}

#[test]
fn a_first_turn_without_a_stamp_is_no_row_of_headings() {
    let table = laid_out("0:0{S}|{N}|{W}\n").replacen("0:00", "", 1);
    for (name, content) in
        [("a.csv", table.replace('|', ",").into_bytes()), ("a.docx", word_table(&table))]
    {
        assert_eq!(shown(&read(name, content)), laid_out("{N}@{S} {W}\n").replacen("@0", "", 1));
    }
}

#[test]
fn a_cover_table_and_a_closing_line_are_not_scored() {
    let (row, cell) =
        (["<w:tr>", "</w:tr>"], ["<w:tc><w:p><w:r><w:t>", "</w:t></w:r></w:p></w:tc>"]);
    let tables = [
        "Narrator|Ada Lane\nPlace|Otley Mill\nDate|4 May 1975".into(),
        laid_out("0:0{S}|{N}|{W}\n"),
    ];
    let body = tables.map(|table| format!("<w:tbl>{}</w:tbl>", cells(&table, row, cell)));
    let meeting =
        laid_out("{N}: {W}\n") + "Meeting ended after 00:00:13\nA machine made this text.";
    for (name, content) in [("a.docx", docx(&body.concat())), ("a.txt", meeting.into_bytes())] {
        let scored = hearken::formats::segments::read(Path::new(name), &content[..]).unwrap();
        assert_eq!(scored[0].text(), laid_out("{W}\n"), "{name}");
    }
}

#[test]
fn a_table_s_other_text_is_reported_and_a_faulty_one_is_refused() {
    let script = read("a.csv", "Mill talk\nspeaker,words,notes,time\nAnn,Why?,ask her son,soon\n");
    assert_eq!(shown(&script), "Ann Why?\n");
    assert_eq!(
        passed_over(&script),
        [
            "the rows above the table: Mill talk",
            "other columns: ask her son",
            "times that could not be read: soon"
        ]
    );
    assert!(refusal("a.csv", "speaker,words\nAnn,Yes, I did.\n").contains("line 2 has more cells"));
    assert!(refusal("a.csv", "file,title\na.wav,Mill\n").contains("no column of times"));
}

#[test]
fn no_catalogue_passes_for_a_transcript() {
    let desk = Desk::without_model();
    for (table, is_transcript) in [
        (format!("speaker,words\n{}", laid_out("{N},{W}\n")), true),
        (format!("file,speaker,start,text\n{}", laid_out("a.wav,{N},{S},{W}\n")), true),
        (format!("file,speaker,time,content\n{}", laid_out("{S}.wav,{N},0:0{S},{W}\n")), false),
        (format!("identifier,speaker,time,text\n{}", laid_out("OH-{S},{N},0:0{S},{W}\n")), false),
        (format!("file,access,time,text\n{}", laid_out("a.wav,private,0:0{S},{W}\n")), false),
        (format!("archivo,duración,resumen\n{}", laid_out("{S}.wav,4{S}:00,{W}\n")), false),
        ("file,speaker,transcript\na.wav,Ann,a.txt\n".into(), false),
    ] {
        desk.write("a.csv", &table);
        assert_eq!(is_transcript_table(&desk.path("a.csv")), is_transcript, "{table}");
    }
}

#[test]
fn a_table_beside_a_tape_is_its_transcript() {
    let desk = Desk::without_model();
    timed_tape(&desk, "talk");
    desk.write(
        "tapes/talk.csv",
        format!("speaker,words,timestamp\n{}", laid_out("{N},{W},00:0{S}\n")),
    );
    desk.write("tapes/catalogue.csv", "file,title\ntalk.wav,The mill\n");
    let ran = desk.run(&["ingest", "tapes", "--model", "nowhere"]);
    assert!(ran.code == 0 && !ran.err.contains("skipped"), "{}", ran.err);
    assert_eq!(stored(&desk)[8].speaker.as_deref(), Some("Tom Reed"));
    assert_eq!(desk.json(&["import", "tapes"])["problems"], json!([]));
}

#[test]
fn a_word_document_gives_its_turns_and_reports_its_other_parts() {
    let turns = laid_out(
        "<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr><w:r><w:t>{N}</w:t><w:tab/><w:t>0:0{S}</w:t><w:br/>\
         <w:t>{W}</w:t></w:r></w:p>",
    );
    let unseen = "<w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>Ask her son</w:t></w:r>\
        <w:del><w:r><w:delText>Struck out</w:delText></w:r></w:del></w:p>";
    let file = zip(&[
        ("_rels/.rels", &relationship("officeDocument", "word/document.xml")),
        ("word/document.xml", &format!("<w:body>{turns}{unseen}</w:body>")),
        ("word/_rels/document.xml.rels", &relationship("footnotes", "footnotes.xml")),
        (
            "word/footnotes.xml",
            "<w:footnotes><w:p><w:r><w:t>In 1941.</w:t></w:r></w:p></w:footnotes>",
        ),
    ]);
    let script = read("a.docx", file);
    assert_eq!(shown(&script), laid_out("{N}@{S} {W}\n"));
    assert_eq!(
        passed_over(&script),
        ["hidden text: Ask her son", "deleted text: Struck out", "footnotes: In 1941."]
    );
}

#[test]
fn rtf_is_read_in_its_code_pages_without_its_other_destinations() {
    let turns = format!(r"{{\rtf1\ansi {}}}", laid_out("{\\b {N}}\\tab 0:0{S}\\line\r\n{W}\\par "));
    assert_eq!(shown(&read("a.rtf", turns)), laid_out("{N}@{S} {W}\n"));
    for (rtf, text) in [
        (r"\ansi Caf\'e9 \ldblquote x\rdblquote \~\{\\\}", r"Café “x” {\}"),
        (r"\ansicpg1251 \'e4\'e0", "да"),
        (r"\mac Caf\'8e", "Café"),
        (r"{\fonttbl{\f0\fcharset0 A;}{\f1\fcharset128 B;}}{\f1 \'82\'a0\'95\\}\f0 \'e9", "あ表é"),
        (r"\u233?t\u233\'e9 {\uc0\u955 x}{\uc2\u12354\'82\'a0} \u-10179?\u-8704?", "été λxあ 😀"),
        (
            r"a{\*\unknown b}{\pict\bin3 }}} 00}{\field{\*\fldinst c}{\fldrslt d}}{\info{\title e}}",
            "ad",
        ),
    ] {
        assert_eq!(read("a.rtf", format!(r"{{\rtf1{rtf}}}")).text().trim(), text);
    }
    let script = read(
        "a.rtf",
        r"{\rtf1{\header Top}Yes{\footnote In 1941.}{\*\annotation Check}{\v  no} \v not\v0 so.}",
    );
    assert_eq!(shown(&script), " Yes so.\n");
    assert_eq!(
        passed_over(&script),
        ["comments: Check", "footnotes: In 1941.", "hidden text: no\nnot", "page headers: Top"]
    );
    assert!(refusal("a.rtf", r"{\rtf1 Yes").contains("cut off"));
    assert!(refusal("a.rtf", "Yes").contains("not RTF"));
    assert!(refusal("a.rtf", r"{\rtf1\pc Caf\'82}").contains("code page 437"));
}

#[test]
fn pages_keep_their_turns_and_report_their_running_heads() {
    let script = read("a.txt", laid_out("Mill Project\n{N} (00:0{S}):\n{W}\n{E}\x0c"));
    assert_eq!(shown(&script), laid_out("{N}@{S} {W}\n"));
    assert!(passed_over(&script)[0].contains("Mill Project"));
}

#[test]
fn a_sparse_pdf_is_slides_only_if_its_pages_are_wide() {
    let (desk, id) = desk();
    let upright =
        String::from_utf8(pdf(&["(Ferns and mosses) Tj", "(Where they grow) Tj"])).unwrap();
    desk.write("upright.pdf", &upright);
    desk.write("wide.pdf", upright.replace("595 842", "999 842"));
    desk.write(
        "turned.pdf",
        upright.replace("/Type /Page /Parent 2 0 R", "/Type/Page/Rotate 90/Parent 2 0 R"),
    );
    desk.write("times.txt", "0\n5\n");
    let timed =
        |name| desk.run(&["documents", "add", name, "--recording", &id, "--times", "times.txt"]);
    assert!(timed("upright.pdf").err.contains("it is not slides"));
    assert_eq!([timed("wide.pdf").code, timed("turned.pdf").code], [0, 0]);
}
