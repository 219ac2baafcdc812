use jiff::civil::date;
use proptest::prelude::*;

use super::*;

const TODAY: Date = date(2026, 6, 15);

/// The range as text, after a `~` if it is approximate.
fn read(text: &str) -> String {
    match DateRange::parse_on(text, TODAY) {
        Ok(Some(range)) => {
            let earliest = range.earliest.map_or("..".into(), |day| day.to_string());
            format!("{}{earliest} {}", if range.approximate { "~" } else { "" }, range.latest)
        }
        Ok(None) => "undated".into(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn one_day_in_every_spelling() {
    let spellings = "1941-12-28|1941/12/28|1941.12.28|19411228|December 28, 1941|28 Dec. 1941|28th of DECEMBER 1941|\
        12/28/1941|28.12.1941|28/12/41|12-28-41|41-12-28|28-Dec-41|1941 Dec 28|1941-Dec-28|Sunday, December 28, 1941|\
        1941-12-28T12:30:00-05:00|1941-12-28 00:00:00|12/28/1941 12:00 AM|Dec 28, '41|28 December 41| 1941–12–28 ";
    for text in spellings.split('|') {
        assert_eq!(read(text), "1941-12-28 1941-12-28", "{text}");
    }
}

#[test]
fn ranges_and_guesses() {
    for (text, expected) in [
        ("1950", "1950-01-01 1950-12-31"),
        ("ca. 1950", "~1950-01-01 1950-12-31"),
        ("[ca. 1950]", "~1950-01-01 1950-12-31"),
        ("1984?", "~1984-01-01 1984-12-31"),
        ("1940s", "~1940-01-01 1949-12-31"),
        ("the '40s", "~1940-01-01 1949-12-31"),
        ("[196-?]", "~1960-01-01 1969-12-31"),
        ("196X", "~1960-01-01 1969-12-31"),
        ("196u", "~1960-01-01 1969-12-31"),
        ("196?", "~1960-01-01 1969-12-31"),
        ("20uu", "~2000-01-01 2026-06-15"),
        ("late 1930s", "~1936-01-01 1939-12-31"),
        ("early to mid-1950s", "~1950-01-01 1956-12-31"),
        ("Spring 1968", "1968-03-01 1968-06-30"),
        ("1968-21", "1968-03-01 1968-06-30"),
        ("Winter 1962-63", "~1962-12-01 1963-03-31"),
        ("1969-07", "1969-07-01 1969-07-31"),
        ("Jul-69", "1969-07-01 1969-07-31"),
        ("1939-45", "~1939-01-01 1945-12-31"),
        ("1920/21", "~1920-01-01 1921-12-31"),
        ("1999/00", "~1999-01-01 2000-12-31"),
        ("1964/2008", "~1964-01-01 2008-12-31"),
        ("between 1950 and 1955", "~1950-01-01 1955-12-31"),
        ("June 3-15, 1972", "1972-06-03 1972-06-15"),
        ("30 May - 2 June 1953", "1953-05-30 1953-06-02"),
        ("before 1950", "~.. 1949-12-31"),
        ("after 1945, before 1950", "~1945-01-01 1950-12-31"),
        ("not before 1950", "~1950-01-01 2026-06-15"),
        ("[not after 1950]", "~.. 1950-12-31"),
        ("Dec. 28-Jan. 3, 1969", "~1968-12-28 1969-01-03"),
        ("1940-1960, bulk 1950-1955", "~1940-01-01 1960-12-31"),
        ("1968, undated", "1968-01-01 1968-12-31"),
        ("May 1952 [i.e. 1953]", "~1953-05-01 1953-05-31"),
        ("Christmas 1952", "1952-12-01 1952-12-31"),
        ("4.iii.1952", "1952-03-04 1952-03-04"),
        ("5/52", "1952-05-01 1952-05-31"),
        ("1950 or later", "~1950-01-01 2026-06-15"),
        ("1985-04/..", "~1985-04-01 2026-06-15"),
        ("n.d.", "undated"),
        ("[undated]", "undated"),
        ("", "undated"),
    ] {
        assert_eq!(read(text), expected, "{text}");
    }
}

#[test]
fn refusals_name_the_cause() {
    for (text, cause) in [
        ("03/04/52", "either number may be the month; write 1952-03-04 or 1952-04-03"),
        ("3.4.1952", "either number may be the month"),
        ("15-Feb-20", "1920 or 2020"),
        ("2015-21", "write Spring 2015 or 2015-2021"),
        ("2019-22", "write Summer 2019 or 2019-2022"),
        ("1920-21", "a season or a span of years"),
        ("1900s", "a decade or a century"),
        ("1944 June 31", "not in the calendar"),
        ("1950-13-01", "not in the calendar"),
        ("2031", "in the future"),
        ("1960-1950", "ends before it starts"),
        ("March 4", "no year"),
        ("15318", "day number"),
        ("Easter 1916", "not understood at \"easter\""),
    ] {
        assert!(read(text).contains(cause), "{text}: {}", read(text));
    }
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn any_text_gives_an_error_or_a_range_in_order(
        text in "(19[0-9xu]{2}|20[0-9]{2}|[0-9]{1,2}|[-/., ?'é]|s|th|c|May|late|winter|before|after|to|٣){1,7}",
    ) {
        if let Ok(Some(range)) = DateRange::parse_on(&text, TODAY) {
            prop_assert!(range.earliest <= Some(range.latest) && range.latest <= TODAY);
        }
    }

    #[test]
    fn a_day_reads_back_as_itself(days in 0..45_000i32, format in 0..4usize) {
        let day = date(1890, 1, 1) + jiff::Span::new().days(days);
        let text = day.strftime(["%Y-%m-%d", "%B %-d, %Y", "%-d %b. %Y", "%d-%b-%Y"][format]).to_string();
        prop_assert_eq!(read(&text), format!("{day} {day}"));
    }
}
