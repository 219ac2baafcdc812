//! No words are heard in these, except in the last.

use super::*;

const HISS: &str = "-f lavfi -i anoisesrc=a=0.08:r=16000:seed=1 -filter_complex";

fn desk_with(name: &str) -> Desk {
    let desk = Desk::without_model();
    std::fs::copy(sample(name), desk.path("tapes/original.mp3")).unwrap();
    ingest(&desk);
    desk
}

#[test]
fn other_formats_transfers_and_excerpts_are_held_and_sealed_in_the_same_words() {
    let (desk, mill) = (desk_with(MILL), [sample(MILL)]);
    desk.json(&["seal", "original.mp3", "6", "9", "--until", "2090-01-01"]);
    desk.ffmpeg(&mill, "-ar 44100 -ac 2 tapes/lossless.flac");
    desk.ffmpeg(&mill, "-af volume=0.1,adelay=2500 -ar 8000 -b:a 16k tapes/late.mp3");
    desk.ffmpeg(&mill, "-af aresample=16000,asetrate=16320 tapes/fast.wav");
    let slow = "[0]aresample=16000,asetrate=15360,aresample=16000,highpass=300[a];[a][1]amix=duration=first";
    desk.ffmpeg(&mill, &format!("{HISS} {slow} tapes/worn.wav"));
    desk.ffmpeg(&mill, "-ss 5.5 -t 4 tapes/excerpt.ogg");
    let pieces = [(DROUGHT, 0.0..4.0), (MILL, 7.0..14.0), (LIBRARY, 3.0..8.0), (MILL, 2.0..7.0)];
    splice(&desk, &pieces.map(|(name, span)| (sample(name), span)), "tapes/compilation.wav");
    std::fs::copy(sample(SATELLITE), desk.path("tapes/unrelated.mp3")).unwrap();

    let said = ingest(&desk);
    assert_eq!(public(&desk), ["original.mp3", "unrelated.mp3"]);
    assert!(
        said.contains("fast.wav: held because it is a copy, in whole or in part, of original.mp3")
    );
    assert_sealed(&desk, "original.mp3", &[(6_000, 9_000)]);
    assert_sealed(&desk, "lossless.flac", &[(6_000, 9_000)]);
    assert_sealed(&desk, "late.mp3", &[(8_550, 11_550)]);
    assert_sealed(&desk, "fast.wav", &[(5_882, 8_824)]);
    assert_sealed(&desk, "worn.wav", &[(6_250, 9_375)]);
    assert_sealed(&desk, "excerpt.ogg", &[(500, 3_500)]);
    let compilation = named(&desk, "compilation.wav");
    let is_sealed = |ms| compilation.seals.iter().any(|seal| seal.span_ms.contains(&ms));
    assert!([4_000, 5_999, 20_000, 20_900].into_iter().all(is_sealed));
    assert!(![1_000, 7_000, 13_000, 19_000].into_iter().any(is_sealed));
    assert_eq!(compilation.seals[0].until.unwrap().year(), 2090);
}

#[test]
fn a_flac_with_a_tag_at_its_end_is_held_like_any_copy() {
    let desk = Desk::without_model();
    desk.clip(MILL, "tapes/master.flac");
    ingest(&desk);
    desk.json(&["restrict", "master.flac"]);
    let tag = [&b"TAG"[..], &[b' '; 125]].concat();
    desk.write(
        "tapes/tagged.flac",
        [std::fs::read(desk.path("tapes/master.flac")).unwrap(), tag].concat(),
    );
    ingest(&desk);
    assert_eq!(public(&desk), [""; 0]);
}

#[test]
fn a_removed_recording_is_still_recognised_and_is_named_nowhere() {
    let desk = desk_with(MILL);
    desk.clip(MILL, "tapes/before.wav");
    ingest(&desk);
    desk.json(&["seal", "original.mp3", "2", "3"]);
    assert!(notes(&desk, "before.wav").contains("original.mp3"));
    desk.json(&["remove", "original.mp3"]);
    assert_eq!(crate::restricted::files_with(&desk, "original.mp3"), Vec::<PathBuf>::new());

    desk.ffmpeg(&[sample(MILL)], "-ss 1 tapes/after.flac");
    assert!(ingest(&desk).contains("which is removed"));
    assert_eq!(public(&desk), [""; 0]);
    assert_sealed(&desk, "after.flac", &[(1_000, 2_000)]);
}

#[test]
fn a_copy_is_held_when_its_restricted_original_comes_later() {
    let desk = desk_with(MILL);
    desk.ffmpeg(&[sample(MILL)], "tapes/master.wav");
    desk.write("tapes/catalogue.csv", "file,access\nmaster.wav,readers only\n");
    assert!(ingest(&desk).contains("original.mp3 is held because"));
    assert_eq!(public(&desk), [""; 0]);
    assert_eq!(named(&desk, "master.wav").access, Access::Readers);
}

#[test]
fn a_copy_that_comes_first_in_the_same_run_is_never_public() {
    let desk = Desk::without_model();
    let mut rows = String::from("file,access\nz.mp3,private\n");
    for start in 0..6 {
        desk.ffmpeg(&[sample(MILL)], &format!("-ss {} -t 4 tapes/{start}.wav", 2 * start));
        rows += &format!("{start}.wav,public\n");
    }
    std::fs::copy(sample(MILL), desk.path("tapes/z.mp3")).unwrap();
    desk.write("tapes/catalogue.csv", rows);
    ingest(&desk);
    // A recording gets a datestamp, for good, in any transaction that lists it.
    let database = rusqlite::Connection::open(desk.path("index/archive.sqlite")).unwrap();
    let listed: u32 =
        database.query_row("SELECT count(*) FROM datestamps", [], |row| row.get(0)).unwrap();
    assert_eq!((listed, public(&desk).len()), (0, 0));
    assert!(notes(&desk, "5.wav").contains("z.mp3"));
}

#[test]
fn a_jingle_or_a_quoted_sentence_makes_no_copy() {
    let desk = Desk::without_model();
    let tune = "sin(2*PI*t*(400+mod(floor(t*5)*floor(t*5)*137,900)))*sin(PI*mod(t*5,1))/2";
    desk.ffmpeg(&[], &format!("-f lavfi -i aevalsrc='{tune}':s=16000:d=6 jingle.wav"));
    let (jingle, notice) = ((desk.path("jingle.wav"), 0.0..6.0), (sample(HARBOUR), 0.0..7.0));
    for (name, target) in [(MILL, "tapes/private.wav"), (DROUGHT, "tapes/programme.wav")] {
        splice(&desk, &[jingle.clone(), (sample(name), 0.0..20.0), notice.clone()], target);
    }
    let quoting = [(LIBRARY, 0.0..8.0), (MILL, 4.0..9.0), (LIBRARY, 8.0..20.0)];
    splice(&desk, &quoting.map(|(name, span)| (sample(name), span)), "tapes/quoting.wav");
    ingest(&desk);
    desk.json(&["restrict", "private.wav"]);
    assert_eq!(public(&desk), ["programme.wav", "quoting.wav"]);

    // A sealed sentence is sealed wherever it is played, but the jingle under the same seal is not.
    desk.json(&["seal", "private.wav", "0", "13"]);
    assert_eq!(public(&desk), ["programme.wav"]);
    assert_sealed(&desk, "programme.wav", &[]);
    let seals = named(&desk, "quoting.wav").seals;
    assert!(seals.len() == 1 && seals[0].span_ms.start <= 8_000 && seals[0].span_ms.end >= 11_000);
}

#[test]
fn with_the_model_a_sealed_word_is_not_found_in_a_copy_that_staff_release() {
    let desk = Desk::new();
    desk.ffmpeg(&[sample(MILL)], "-t 8 tapes/interview.mp3");
    desk.json(&["ingest", "tapes", "--publish", "--plain"]);
    desk.json(&["seal", "interview.mp3", "0", "3"]);
    desk.ffmpeg(&[sample(MILL)], "-t 8 -af adelay=3000 tapes/transfer.flac");
    let ran = desk.run(&["ingest", "tapes", "--publish", "--plain"]);
    assert!(ran.err.contains("which is partly sealed") && ran.err.contains("1 seal carried over"));
    desk.json(&["publish", "transfer.flac"]);
    let server = desk.serve(&[]);
    assert_eq!(["cotton", "whistle"].map(|word| server.search(word)["recordings"].clone()), [0, 2]);
}
