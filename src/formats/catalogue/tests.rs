use std::io::{Cursor, Write};

use super::*;

fn rows(bytes: impl AsRef<[u8]>) -> Vec<Row> {
    Catalogue::parse(bytes.as_ref(), &Meanings::default()).unwrap().rows
}

/// Each row's file and chosen fields, between bars.
fn shown(bytes: impl AsRef<[u8]>, fields: &[Field]) -> Vec<String> {
    let show = |row: &Row| {
        let cells = fields.iter().map(|&field| row.description.field(field));
        [row.file.as_str()].into_iter().chain(cells).collect::<Vec<_>>().join("|")
    };
    rows(bytes).iter().map(show).collect()
}

fn cause(bytes: impl AsRef<[u8]>) -> String {
    format!("{:#}", Catalogue::parse(bytes.as_ref(), &Meanings::default()).unwrap_err())
}

#[test]
fn every_way_of_saving_reads_the_same() {
    let tabs = "file\ttitle\tdate\na.wav\tCafé, tea; milk\t1950\n";
    let utf16 = format!("\u{feff}{tabs}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "file,title,date\na.wav,\"Café, tea; milk\",1950",
        "\u{feff}File Name;TITLE;Date \r\na.wav;\"Café, tea; milk\"; 1950\r\n;;\r\n",
        "sep=;\rOur tapes, 1999\rID;17\r\rdate;file;title\r\r1950;a.wav;\"Café, tea; milk\"\r",
        ",,,\n,file,title,date\n,a.wav,\"Café, tea; milk\",1950,,\n,file,title,date\n",
        "filename,dc:title,dcterms.created\na.wav,\"Café, tea; milk\",1950",
        "file,dc.title[en_US],Date,Date recorded\na.wav,\"Café, tea; milk\",2019,1950",
        tabs,
    ];
    for bytes in texts.map(Vec::from).into_iter().chain([utf16]) {
        assert_eq!(shown(bytes, &[Field::Title, Field::Date]), ["a.wav|Café, tea; milk|1950"]);
    }
}

#[test]
fn unusable_catalogues_name_the_cause() {
    assert!(cause(b"file,title\na.wav,Caf\xe9\n").starts_with("line 2 is not UTF-8"));
    assert!(cause("name,title\na.wav,A\n").contains("no column headed \"file\""));
    assert!(cause("file,access,Access\n").contains("two columns are headed \"access\""));
    assert!(cause("<html/>").contains("no PBCore"));
    assert!(cause(b"\xd0\xcf\x11\xe0").contains("save it as .xlsx"));
    for rest in ["b.wav,B\n", "b,B\n", "b.wav,\"B\"\nc.wav,C\n"] {
        let text = format!("file,title\na.wav,\"A\n{rest}");
        assert_eq!(cause(text), "line 2 opens a quote and does not close it");
    }
    let two_lines = rows("file,title\na.wav,\"Tea,\nmilk, a 7\"\" reel\"\nb.wav,5\" reel\n");
    assert_eq!(two_lines[0].description.title, "Tea,\nmilk, a 7\" reel");
    let unquoted = &rows("file,title\r\n\r\n\r\na.wav,Tea, milk\r\n")[0];
    assert_eq!((unquoted.place.as_str(), unquoted.overfull), ("line 4", true));
}

#[test]
fn repeated_and_unknown_columns_are_kept() {
    let text = "file,dc.subject,dc.subject,Date digitized,Note,Note,creator,interviewee\n\
        a.wav,mills,wool,2019,'=one,two,The society,Ann";
    let fields = [Field::Subjects, Field::Date, Field::Digitised, Field::Speaker];
    assert_eq!(shown(text, &fields), ["a.wav|mills; wool||2019|Ann"]);
    let other = [("Note", "=one"), ("Note (2)", "two"), ("creator", "The society")];
    assert_eq!(rows(text)[0].description.other, other.map(|(a, b)| (a.into(), b.into())));
}

#[test]
fn parts_are_found_however_the_catalogue_lists_them() {
    let parts = |text| shown(text, &[Field::Title, Field::PartOf, Field::Part]);
    assert_eq!(
        parts("file,title\n\"b.wav, a.wav\",Mill\n\"Orr, Ann; 2.wav\",Farm"),
        ["b.wav|Mill|b.wav|1", "a.wav|Mill|b.wav|2", "Orr, Ann; 2.wav|Farm||"]
    );
    assert_eq!(parts("file,title,side\na,Mill,A\nb,Mill,B"), ["a|Mill|Mill|A", "b|Mill|Mill|B"]);
    let compound = "objectid,parentid,identifier,title,format,object_location,access\n\
        o1,,OH-1,Mill,compound_object,,private\n\
        o2,o1,,,image/jpeg,/objects/p.jpg,\n\
        o3,o1,,,audio/mp3,https://example.org/side%20a.mp3?dl=1,public";
    assert_eq!(parts(compound)[2], "https://example.org/side a.mp3|Mill|OH-1|1");
    let rows = rows(compound);
    assert_eq!(rows.iter().map(|row| row.needs_no_file).collect::<Vec<_>>(), [true, true, false]);
    assert_eq!((rows[2].parent_access.as_str(), rows[2].aliases[0].as_str()), ("private", "o3"));
}

#[test]
fn xml_records_never_date_a_recording_by_its_copy() {
    let pbcore = r#"<pbcoreCollection collectionTitle="Voices"><pbcoreDescriptionDocument>
        <pbcoreAssetDate dateType="digitized">2015</pbcoreAssetDate><pbcoreTitle>Mill</pbcoreTitle>
        <pbcoreContributor><contributor>Orr, Ann</contributor><contributorRole>Interviewee</contributorRole></pbcoreContributor>
        <pbcoreInstantiation><instantiationIdentifier>t1_pm.wav</instantiationIdentifier><instantiationDate>2015-05-11</instantiationDate></pbcoreInstantiation>
        <pbcoreInstantiation><instantiationIdentifier>t1.mp3</instantiationIdentifier></pbcoreInstantiation>
        </pbcoreDescriptionDocument></pbcoreCollection>"#;
    let fields = [Field::Title, Field::Speaker, Field::Collection, Field::Date, Field::Digitised];
    assert_eq!(shown(pbcore, &fields), ["t1_pm.wav|Mill|Orr, Ann|Voices||2015"]);
    assert!(rows(pbcore)[0].aliases.contains(&"t1.mp3".into()));
    let ohms = r#"<ROOT><record><date value=""/><date_nonpreferred_format>196X</date_nonpreferred_format>
        <title>Mill</title><interviewee>Ann</interviewee><interviewee>Bo</interviewee>
        <file_name>t1.mp3</file_name><userestrict>1</userestrict></record></ROOT>"#;
    assert_eq!(shown(ohms, &fields), ["t1.mp3|Mill|Ann; Bo||196X|"]);
    assert_eq!(rows(ohms)[0].access, "restricted");
}

/// Styles 1 to 3 are a day, a month, and a number of five digits.
fn workbook(sheets: &[&str]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut part = |name: &str, xml: &str| {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let (mut listed, mut related) = (String::new(), String::new());
    let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    for (n, sheet) in sheets.iter().enumerate() {
        listed += &format!(r#"<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>"#);
        related += &format!(
            r#"<Relationship Id="r{n}" Type="{kinds}/worksheet" Target="worksheets/{n}.xml"/>"#
        );
        part(&format!("xl/worksheets/{n}.xml"), &format!("<worksheet>{sheet}</worksheet>"));
    }
    let main =
        format!(r#"<Relationship Id="r" Type="{kinds}/officeDocument" Target="xl/workbook.xml"/>"#);
    part("_rels/.rels", &format!("<Relationships>{main}</Relationships>"));
    part("xl/workbook.xml", &format!("<workbook><sheets>{listed}</sheets></workbook>"));
    part("xl/_rels/workbook.xml.rels", &format!("<Relationships>{related}</Relationships>"));
    part(
        "xl/styles.xml",
        r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellXfs>
        <xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="17"/><xf numFmtId="164"/></cellXfs></styleSheet>"#,
    );
    zip.finish().unwrap().into_inner()
}

/// A cell is text, or a style and a number with a colon between.
fn sheet(rows: &[&str]) -> String {
    let cell = |cell: &str| match cell.split_once(':') {
        Some((style, number)) => format!(r#"<c s="{style}"><v>{number}</v></c>"#),
        None => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    let row = |row: &&str| format!("<row>{}</row>", row.split(',').map(cell).collect::<String>());
    format!("<sheetData>{}</sheetData>", rows.iter().map(row).collect::<String>())
}

#[test]
fn a_workbook_is_read_as_it_looks() {
    let tapes = sheet(&[
        "Our tapes",
        "File,ID,Date,Access",
        "a.wav,0:1001,1:24929,private",
        "b.wav,3:42,2:24898",
        "c.wav,0:1984.5,1:1968",
    ]) + r#"<mergeCells><mergeCell ref="D3:D4"/></mergeCells>"#;
    let bytes = workbook(&[&sheet(&["ID,Name", "7,Ann"]), &tapes, &sheet(&["file", "d.wav"])]);
    assert_eq!(
        shown(&bytes, &[Field::Identifier, Field::Date]),
        ["a.wav|1001|1968-04-01", "b.wav|00042|1968-03", "c.wav|1984.5|1968", "d.wav||"]
    );
    let rows = rows(&bytes);
    assert_eq!((rows[1].place.as_str(), rows[1].access.as_str()), ("sheet S1, row 4", "private"));
    assert!(rows[2].access.is_empty() && !rows[2].short);
}

#[test]
fn a_workbook_that_claims_too_much_is_refused() {
    let mut bytes = workbook(&[&sheet(&["file", "a.wav"])]);
    let entry = bytes.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    bytes[entry + 24..entry + 28].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    assert!(cause(bytes).contains("limit of 256 MB"));
}
