use super::super::Catalogue;
use super::*;

fn doubts(table: &str, meanings: &[(&str, Meaning)]) -> Vec<usize> {
    let meanings =
        meanings.iter().map(|(heading, meaning)| ((*heading).into(), meaning.clone())).collect();
    Catalogue::parse(table.as_bytes(), &meanings)
        .unwrap()
        .rows
        .iter()
        .map(|row| row.doubts.len())
        .collect()
}

/// The cells, each written as `heading=cell`, that are not judged as `holds` says.
fn misjudged(cells: &[&'static str], holds: bool) -> Vec<&'static str> {
    let is_wrong = |both: &&str| {
        let (heading, cell) = both.split_once('=').unwrap();
        (doubts(&format!("file,\"{heading}\"\na.wav,\"{cell}\"\n"), &[]) == [1]) != holds
    };
    cells.iter().copied().filter(is_wrong).collect()
}

#[test]
fn whatever_may_bear_on_access_holds() {
    let cells = [
        "Public access=No",
        "Online access=Yes",
        "Online access=None",
        "Consent=",
        "ReleaseForm=not returned",
        "Status=Do not publish",
        "Restrictions=Not online",
        "Withdrawn=2021-05-01",
        "Web?=0",
        "Cleared=✗",
        "acceso=restringido",
        "Freigabe=nein",
        "Communicabilité=sous réserve",
        "Toestemming=ingetrokken",
        "公開=不可",
        "Доступ=по запросу",
        "Hali=imefungwa",
        "Kupatikana=hapana",
        "Ketersediaan=2080",
        "Pääsy=1",
        "Review=2090-01-01",
        "Frist=01.01.85",
        "Date issued=March 2090",
        "date=2090",
        "Notes=Her son is unhappy about it",
        "Remarks=family first",
        "Box=7 - DO NOT USE",
        "Donor wishes=Wait For The Anniversary",
        "Level=3",
        "Tikanga=Elders Only",
        "TK Label=TK Seasonal",
        "Community label=Secret / Sacred",
        "Local category=Men Restricted",
        "Where=Search Room",
        "Closure=75",
        "Lapses=Jan-45",
        "End date=2095",
        "Notes=no copy",
        "Notes=NDA 2019",
        "Release form=missing.pdf",
        "Narrator preference=unnamed",
        "rights=© 1998. Relatives may listen.",
        "rights=All rights reserved. Research use only",
        "title=RESTRICTED Talk with Ann Orr",
        "title=Ann Orr, restricted",
        "collection=Closed interviews",
        "description=Sealed by order of the court.",
        "description=Closed for 30 years.",
        "description=The narrator wishes to stay anonymous.",
        "description=May be heard in the reading room.",
        "description=For band members only.",
        "description=Gesperrt auf Wunsch der Tochter.",
        "rights=Closed until 2090 at the request of the family",
        "rights=Ask the family",
        "rights=Family Only",
        "rights=Family only. For other uses, write to her son.",
        "rights=© Town library. Not to be put online",
        "license=none",
        "title=Mill work [RESTRICTED]",
        "description=Mill work. She asked that her name not be used.",
        "description=No publicar sin permiso de la familia",
        "description=Nicht vor 2090 veröffentlichen",
        "description=This interview is closed during her lifetime",
        "description=Please check with her daughter first",
        "content note=Staff only",
        "summary=Permission is required to listen",
        "description=Use a pseudonym",
        "Comment in the file=Do not broadcast",
    ];
    assert_eq!(misjudged(&cells, true), [""; 0]);
}

#[test]
fn what_is_seen_to_describe_holds_nothing() {
    let cells = [
        "Shelf mark=MS 2091/3",
        "Shelfmark=C1190/2090",
        "Box=1",
        "Box=2090",
        "Duration=0:57:39",
        "Length=45 min",
        "Dauer=01:02:03",
        "Signatura=AH-12/3",
        "Rafu=B12-4",
        "Muda=1:02:03",
        "Format=audio cassette",
        "Series=Mills",
        "Donor=Ann Orr",
        "Notes=Side B is noisy",
        "Notes=",
        "Restrictions=",
        "Accession number=2019.4",
        "Publisher=Town library",
        "Access copy=copies/a.mp3",
        "Latitude=-117.2",
        "Tarehe=4 March 1968",
        "Checksum=9f86d081884c",
        "rights=CC BY 4.0",
        "rights=© 1968 Town library. All rights reserved.",
        "rights=Public domain",
        "rights=Town Library",
        "rights=No known restrictions",
        "rights=http://rightsstatements.org/vocab/InC/1.0/",
        "title=Private Orr's war",
        "title=The closed shop",
        "description=The mill closed in 1971, and she did not go back.",
        "subjects=Oil embargo; Public schools",
        "description=She talks of Public School No. 3.",
        "content note=Has racist language",
        "description=There was no public water, and he was not allowed to fetch it.",
        "description=She recalls how the public baths closed.",
        "description=She was the only girl in the family.",
        "rights=No known copyright restrictions",
        "rights=CC BY-NC 4.0. For any other use, write to the town library.",
        "rights=© 1968 J. Orr. CC BY 4.0",
        "Rights holder=BBC",
        "Tape condition=Good",
        "Publication date=1975",
        "Gender=F",
        "State=Ohio",
        "Level of description=Item",
        "Scope and content=Her childhood at the mill.",
        "clips=no",
        "date-is-approximate?=yes",
    ];
    assert_eq!(misjudged(&cells, false), [""; 0]);
}

#[test]
fn a_missing_tick_holds_and_a_part_is_held_with_its_whole() {
    assert_eq!(doubts("file,Imekubaliwa\na.wav,x\nb.wav,\n", &[]), [1, 1]);
    assert_eq!(doubts("id,parentid,file,Consent\nw,,,No\np,w,a.wav,\n", &[]), [1, 1]);
    assert_eq!(
        doubts("file,access,visibility\na.wav,public,private\nb.wav,public,Public\n", &[]),
        [1, 0]
    );
}

#[test]
fn what_staff_have_said_decides() {
    let table = "file,Consent?\na.wav,YES\nb.wav,No\nc.wav,\n";
    assert_eq!(doubts(table, &[("consent", Meaning::Allow(vec!["Yes".into()]))]), [0, 1, 1]);
    assert_eq!(doubts(table, &[("CONSENT", Meaning::Staff)]), [0, 0, 0]);

    let said = [("Archivo", "file"), ("acceso", "access"), ("Alias", "speaker")];
    let said = said.map(|(heading, name)| (heading.into(), Meaning::field(name).unwrap()));
    let table = "archivo,Acceso,Narrator,Alias\na.wav,private,Ann Orr,Mary\n";
    let row = &Catalogue::parse(table.as_bytes(), &said.into_iter().collect()).unwrap().rows[0];
    assert_eq!([&row.file, &row.access, &row.description.speaker], ["a.wav", "private", "Mary"]);
    assert_eq!(row.description.other, [("Narrator".into(), "Ann Orr".into())]);
}

#[test]
fn a_warning_above_the_headings_holds_every_row_and_a_title_none() {
    let rows = "file,title\na.wav,Mill\nb.wav,Loom\n";
    assert_eq!(doubts(&format!("CONFIDENTIAL - not to be published\n{rows}"), &[]), [1, 1]);
    assert_eq!(doubts(&format!("Town voices, box 7\n{rows}"), &[]), [0, 0]);
}
