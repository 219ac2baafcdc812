//! Names of files, tables of names, and dates that can mean two things.

use hearken::date::DateRange;

use super::*;

const COMPOSED: &str = "Zoë";
const DECOMPOSED: &str = "Zoe\u{308}";

#[test]
fn a_file_has_one_name_whatever_its_case_and_unicode_form() {
    for (stored_as, typed) in [(DECOMPOSED, COMPOSED), (COMPOSED, &*DECOMPOSED.to_uppercase())] {
        let desk = Desk::without_model();
        timed_tape(&desk, stored_as);
        desk.write(&format!("tapes/{typed}.txt"), said());
        let ingest = || desk.run(&["ingest", "tapes", "--model", "nowhere"]);
        let ran = ingest();
        assert!(ran.code == 0 && !ran.err.contains("skipped"), "{}", ran.err);
        assert_eq!(stored(&desk)[0].text, "We");

        desk.write(
            "tapes/catalogue.csv",
            format!("file,transcript\n{typed}.wav,{typed}/one.txt\n"),
        );
        desk.write(&format!("tapes/{stored_as}/one.txt"), said().replacen("We", "WE", 1));
        assert_eq!((ingest().code, &*stored(&desk)[0].text), (0, "WE"));

        desk.json(&["import", &format!("tapes/{typed}.txt")]);
        desk.json(&["eval", "references", "add", &format!("tapes/{typed}.txt")]);
        let archive = Archive::open(&desk.path("index")).unwrap();
        let path = desk.path(&format!("tapes/{typed}.wav"));
        for name in [&*format!("{typed}.wav"), path.to_str().unwrap()] {
            assert_eq!(archive.named(name).unwrap().file_name, format!("{stored_as}.wav"));
        }
    }
}

#[test]
fn a_table_with_no_column_of_names_is_refused() {
    let desk = Desk::without_model();
    for table in [
        "who,role\nAnn Reed,speaker\nBo Lane,guest\n",
        "label,kind\nWhitby,town\nAnn Reed,person\nYork,place\n",
        "role\nForeman\nWeaver\n",
        "Our people\nSurname;Given\nReed;Ann\n",
    ] {
        desk.write("list.csv", table);
        desk.refuses(&["names", "add", "list.csv"], "no column headed \"name\"");
    }
    assert_eq!(desk.json(&["names", "list"])["total"], 0);
}

#[test]
fn a_season_that_may_be_a_span_of_years_gets_a_message() {
    for (date, choice) in
        [("2015-21", "Spring 2015 or 2015-2021"), ("2019-22", "Summer 2019 or 2019-2022")]
    {
        assert!(DateRange::parse(date).unwrap_err().to_string().contains(choice));
        assert!(choice.split(" or ").all(|date| DateRange::parse(date).is_ok()));
    }
}
