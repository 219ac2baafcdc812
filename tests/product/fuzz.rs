//! Hearken's own parsers, on mutations of good files. An input that meets a new outcome is mutated in
//! its turn. `HEARKEN_FUZZ_ROUNDS` and `HEARKEN_FUZZ_SEED` make a longer or another run.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::Result;
use hearken::archive::{Access, Archive, Viewer, opening_day};
use hearken::date::DateRange;
use hearken::export::{Links, oai};
use hearken::formats::catalogue::Catalogue;
use hearken::formats::transcript::{Format, Provenance};
use hearken::formats::{document, rttm, segments, slide_times};
use hearken::lm::{Corpus, Model, Training, train};
use hearken::search::{Index, Request};
use hearken::text::{Language, clean, sound};
use hearken::transcript::{Origin, Transcript};

use crate::support::*;

const PIECES: &str = "0|-1|99999999999999999999|4294967295|4294967.295|65536|1e308|NaN|inf|00:00|99:59:59.999|-->|\n|\n\n|\r|\t| |\"|'|,|;|:|.|/|\\|(|)|[|]|{|}|<|>|&#0;|&|*|?|%|-|–|é|İ|ß|ﬁ|٣|½|\u{301}|\u{202e}|\u{feff}|\u{c}|😀|null|X|u|NEAR/|NOT |1st|million";
/// Inputs that once made a parser panic, by target.
const FINDS: &[(&str, &[u8])] = &[];

fn mutated(input: &[u8], other: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let (mut bytes, pieces) = (input.to_vec(), Vec::from_iter(PIECES.split('|')));
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let reach = [0, 1, 4, 40][random.usize(..4)];
        let mut span = start..bytes.len().min(start + random.usize(..=reach));
        let new = match random.u8(..10) {
            0 => Vec::new(),
            1 => vec![random.u8(..)],
            2 => bytes[span.clone()].repeat(random.usize(2..30)),
            3 => other.iter().skip(random.usize(..=other.len())).take(30).copied().collect(),
            choice => {
                if choice < 6 {
                    span.end = start
                        + bytes[start..]
                            .iter()
                            .take_while(|byte| byte.is_ascii_alphanumeric())
                            .count();
                }
                pieces[random.usize(..pieces.len())].into()
            }
        };
        bytes.splice(span, new);
    }
    bytes
}

fn fuzz(target: &str, seeds: &[&[u8]], parse: impl Fn(&[u8]) -> Result<()>) {
    let setting = |name, usual| std::env::var(name).map_or(usual, |number| number.parse().unwrap());
    let (mut random, mut outcomes) =
        (fastrand::Rng::with_seed(setting("HEARKEN_FUZZ_SEED", 1)), HashSet::new());
    seeds.iter().for_each(|seed| parse(seed).unwrap_or_else(|error| panic!("{target}: {error:#}")));
    FINDS.iter().filter(|(own, _)| *own == target).for_each(|(_, find)| drop(parse(find)));
    let mut inputs = Vec::from_iter(seeds.iter().map(|seed| seed.to_vec()));
    for _ in 0..setting("HEARKEN_FUZZ_ROUNDS", 1_500) {
        let [one, other] = [(); 2].map(|()| {
            if random.bool() {
                seeds[random.usize(..seeds.len())]
            } else {
                &inputs[random.usize(..inputs.len())]
            }
        });
        let input = mutated(one, other, &mut random);
        let outcome = catch_unwind(AssertUnwindSafe(|| parse(&input)));
        let outcome =
            outcome.unwrap_or_else(|_| panic!("(\"{target}\", b\"{}\")", input.escape_ascii()));
        let shape = outcome
            .map(|()| input.len() / 8)
            .map_err(|error| Vec::from_iter(format!("{error:#}").split(' ').map(str::len).take(8)));
        if input.len() < 4_000 && outcomes.insert(shape) {
            inputs.push(input);
        }
    }
}

fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}

#[test]
fn transcripts() {
    let mut words = timed("Mr. Hull paid $1,500 on the 21st. It's <b> gone.");
    words[..4].iter_mut().for_each(|word| word.speaker = Some("Ann Reed".into()));
    let transcript = Transcript { origin: Origin::plain("test"), duration_ms: 6_000, words };
    let written = |extension| {
        Format::with_extension(extension)
            .unwrap()
            .write(&Provenance { name: "a".into(), ..Provenance::default() }, &transcript)
    };
    let ohms = b"<ROOT><record id='1'><title>A</title><sync>1:|1(2)|2(1)</sync><index><point><time>5</time><title>B</title></point></index><transcript>Ann: We went home.\nBo: Yes we did.</transcript></record></ROOT>";
    let mut files = Vec::from_iter(
        ["json", "ctm", "vtt", "srt", "txt"].map(|extension| (extension, written(extension))),
    );
    files.extend([
        ("stm", b";; x\na 1 ann 0.0 2.5 <o,f0> we { went / go / @ } (uh) home\na 1 ann 3 4 IGNORE_TIME_SEGMENT_IN_SCORING\n".into()),
        ("trn", b"we { went / go } home- (a_1)\nyes (a_2)\n".into()),
        ("txt", b"[00:01:02] ANN: We went [laughs] home.\n\n00:10\nBo Lee: Yes (pause).\n".into()),
        ("xml", ohms.into()),
        ("txt", b"A title\nDate: 1975\n\nAnn Lee  0:00\nWe went [00:02] home.\nBo 1 minute 4 seconds\nAt 6:30.\nAnn Lee (1:00:02 - 1:00:09): No. #00:00:04-2#\n".into()),
        ("txt", b"1\n01:00:00:12 01:00:04;00\nAnn\nWe went.\n2\n[0.00s -> 4.00s]\nBo 10:02 AM\nQ. Why?\x0cPage 2\nA. So.\n".into()),
        ("csv", b"A title\nSpeaker,Start,End,Words,Tags\nAnn,0:00,1.5,\"We went, home.\",x\nBo,2,3000,Yes.,\n".into()),
        ("tsv", b"0:00\t0:02\tAnn\tWe went home.\n0:02\t0:03\tBo\tYes.\n".into()),
        ("rtf", br"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f1\fcharset128 M;}}{\header H}\uc1 Ann: Caf\'e9 \u-10179?\u-8704?{\f1 \'82\'a0}\par{\*\x\bin2 {{}\intbl 0:01\cell {\v no}Yes.\cell\row}".into()),
        ("json", b"{\"transcription\": [{\"offsets\": {\"from\": 0, \"to\": 9}, \"text\": \" \xc3\xa9\", \"tokens\": [{\"text\": \" \xc3\"}, {\"text\": \"\xa9\"}, 7]}]}".into()),
        ("xml", b"<ROOT><record><index><point><time>5</time><keywords>a;b</keywords><gpspoints><gps>1, 2</gps><gps_zoom>3</gps_zoom></gpspoints></point></index></record></ROOT>".into()),
    ]);
    let said = transcript.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    for (extension, seed) in files {
        fuzz(extension, &[&seed], |bytes| {
            let name = Path::new("a").with_extension(extension);
            let scored = segments::read(&name, bytes).inspect(|all| {
                all.iter().for_each(|one| _ = hearken::eval::score(&one.text(), &said))
            });
            let imported = segments::read_existing(&name, bytes).inspect(|all| {
                for (words, cues) in all.iter().map(|script| script.words()) {
                    assert!(cues.iter().flatten().all(|cue| cue.start <= cue.end));
                    let again = Transcript { words, ..transcript.clone() };
                    Format::all()
                        .iter()
                        .filter(|&&format| format != Format::Docx)
                        .for_each(|format| drop(format.write(&Provenance::default(), &again)));
                }
            });
            scored.or(imported).map(drop)
        });
    }
    fuzz("rttm", &[&written("rttm")], |bytes| rttm::read(bytes).map(drop));
    fuzz("times", &[b"Slide;Start\n1;0:00\n2;1:15,5\n", b"0\n75.5\n"], |bytes| {
        slide_times::read(bytes).map(drop)
    });
}

#[test]
fn catalogues_and_dates() {
    let table = b"My tapes\nfile;Title;date;access;part of;speakers\na.wav;\"A; b\";ca. 1950;closed until 2090;x;2\n";
    let pbcore = b"<pbcoreDescriptionDocument><pbcoreAssetDate dateType='broadcast'>1968-04</pbcoreAssetDate><pbcoreIdentifier source='s'>a</pbcoreIdentifier><pbcoreTitle>T</pbcoreTitle></pbcoreDescriptionDocument>";
    fuzz("catalogue", &[table, pbcore], |bytes| {
        Catalogue::parse(bytes, &Default::default()).map(drop)
    });
    let dates = "1941-12-08|196X|[ca. 1950]|8 December 1941|Dec. 8th, 1941|1930s-1940s|1984?/1990~|before 1920|early 20th century|13/02/1961|1950-55|Spring 1961";
    let dates = Vec::from_iter(
        dates.split('|').filter(|date| DateRange::parse(date).is_ok()).map(str::as_bytes),
    );
    fuzz("date", &dates, |bytes| {
        let _ = (
            Access::from_catalogue(&format!("closed until {}", text(bytes))),
            opening_day(&text(bytes)),
        );
        let range = DateRange::parse(&text(bytes))?;
        assert!(range.is_none_or(|range| range.earliest <= Some(range.latest)));
        Ok(())
    });
}

#[test]
fn running_text() {
    let english = "On the 21st of May 1941, at 10:00 AM, Mr. O'Neil paid $1.5 million or twenty-one thousand and six.\n\u{c}Page 2\nThe U.S. gov-\nernment";
    fuzz(
        "text",
        &[
            english.as_bytes(),
            "¿Pagó mil novecientos treinta y dos, 2.500,50 €? Een-en-twintig 'n môre.".as_bytes(),
        ],
        |bytes| {
            let cleaned = clean::paragraphs(&text(bytes));
            for language in ["en", "es", "af", "fr"].into_iter().filter_map(Language::tagged) {
                language
                    .normalised(&cleaned)
                    .iter()
                    .for_each(|token| _ = (language.term(token), sound::sounds_of(token)));
            }
            Corpus::default().add_text(&text(bytes));
            Ok(())
        },
    );
    let desk = Desk::without_model();
    for (name, seed) in [
        (
            "a.html",
            "<meta charset=latin1><title>T</title><pre>a\nb</pre><script>x</script><p>One &amp; two",
        ),
        ("a.jsonl", "{\"text\": \"One.\", \"date\": 1950}\n"),
    ] {
        fuzz(name, &[seed.as_bytes()], |bytes| {
            desk.write(name, bytes);
            document::read(&desk.path(name))?.try_for_each(|one| one.map(drop))
        });
    }
}

#[test]
fn language_models() {
    let (desk, mut corpus) = (Desk::without_model(), Corpus::default());
    corpus.add_text("The wheat failed. The corn failed too.");
    for name in ["a.arpa", "a.lm"] {
        train(&corpus, &Training::default()).unwrap().export(&desk.path(name)).unwrap();
        fuzz(name, &[&std::fs::read(desk.path(name)).unwrap()], |bytes| {
            desk.write(name, bytes);
            Model::import(&desk.path(name)).map(|model| _ = model.perplexity(&corpus))
        });
    }
}

#[test]
fn queries() {
    let desk = Desk::without_model();
    let id = desk.plant(
        "Harbour news",
        "A new deal came to the harbour in 1941, and the boats went home.",
        true,
    );
    desk.write("a.txt", "The new deal, and the boats of 1941.");
    desk.json(&["documents", "add", "a.txt", "--recording", &id]);
    desk.json(&["export", "settings", "--name", "Town Archive", "--email", "desk@example.org"]);
    let archive = Archive::open(&desk.path("index")).unwrap();
    let index = Index::open(&archive).unwrap();
    fuzz(
        "query",
        &[
            b"\"new deal\" AND (boat* OR -zeppelin) title:news",
            b"harbor NEAR/3 boats nineteen forty-one NOT x",
        ],
        |bytes| index.search(&archive, Viewer::Public, &Request::new(&text(bytes))).map(drop),
    );
    fuzz(
        "oai",
        &[
            b"verb=ListRecords&metadataPrefix=oai_dc&from=2001-01-01&until=2990-01-01&set=a",
            b"verb=ListRecords&resumptionToken=oai_dc/1/2/3/a",
        ],
        |bytes| {
            oai::answer(
                &archive,
                Links("http://example.org"),
                &form_urlencoded::parse(bytes).into_owned().collect::<Vec<_>>(),
            )
            .map(drop)
        },
    );
}
