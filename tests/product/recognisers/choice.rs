use serde_json::Value;

use super::*;

const AFRIKAANS: &str = "Goeie môre, luisteraars. Vandag praat ons oor die groot droogte in die \
    Karoo. Die boere het baie skape verloor, want dit het vir drie jaar nie gereën nie.";

/// Whisper base finds no speech at all in this synthetic voice's Afrikaans, at most speeds.
const INDONESIAN: &str = "Selamat pagi, para pendengar. Hari ini kita berbicara tentang kekeringan di \
    desa kami. Para petani kehilangan banyak domba, karena tidak ada hujan selama tiga tahun.";

/// The transcripts, as each one's recogniser and language, and the run itself.
pub fn transcribed(command: &mut std::process::Command) -> (Vec<String>, Ran) {
    let ran = Ran::of(command.args(["--format", "json"]));
    let summary = |line: &str| {
        let transcript: Value = serde_json::from_str(line).unwrap();
        let make = transcript["recognizer"].as_str().unwrap().split('-').next().unwrap();
        format!("{make} {}", transcript["language"].as_str().unwrap_or("none"))
    };
    (ran.out.lines().map(summary).collect(), ran)
}

fn desk() -> Desk {
    base();
    let desk = Desk::new();
    desk.clip(MILL, "tapes/en.wav");
    say(&desk, "es", SPANISH, "tapes/es.wav");
    say(&desk, "af", AFRIKAANS, "tapes/af.wav");
    desk
}

#[test]
fn without_whisper_english_and_spanish_are_transcribed_and_afrikaans_fails() {
    let desk = desk();
    let mut command = desk.command(&["transcribe", "tapes", "--whisper", "absent"]);
    let (found, ran) = transcribed(&mut command);
    assert_eq!((found, ran.code), (vec!["parakeet en".into(), "parakeet es".into()], 1));
    let complaints: Vec<_> = ran.err.lines().filter(|line| line.contains("--whisper")).collect();
    assert!(complaints.len() == 1 && complaints[0].contains("af.wav"), "{}", ran.err);
    assert!(complaints[0].contains("--language"), "{}", ran.err);
}

#[test]
fn the_sound_alone_keeps_a_language_that_it_lacks_from_parakeet() {
    let desk = desk();
    say(&desk, "id", INDONESIAN, "id.wav");
    let (found, ran) =
        transcribed(&mut desk.command(&["transcribe", "id.wav", "--whisper", "base"]));
    assert!(found[0].starts_with("whisper"), "{found:?} {}", ran.err);
}

/// Two minutes of English and then some Indonesian, as `both.wav`.
fn with_a_change_of_language() -> Desk {
    let desk = desk();
    say(&desk, "id", INDONESIAN, "id.wav");
    let parts =
        [sample(MILL), sample(LIBRARY), sample(DROUGHT), sample(SATELLITE), desk.path("id.wav")];
    let joined =
        "[0][1][2][3]concat=n=4:v=0:a=1,apad=pad_dur=35[english];[english][4]concat=v=0:a=1";
    desk.ffmpeg(&parts, &format!("-filter_complex {joined} both.wav"));
    desk
}

#[test]
#[ignore = "downloads the default Whisper, as the smaller ones cannot place this synthetic voice"]
fn a_later_window_in_a_language_that_parakeet_lacks_goes_to_whisper() {
    let ran = with_a_change_of_language().run(&["transcribe", "both.wav"]);
    assert!(ran.err.contains("sounds like Indonesian, so Whisper"), "{}{}", ran.out, ran.err);
    assert!(
        ["cotton mill", "hari ini"].iter().all(|said| ran.out.to_lowercase().contains(said)),
        "{}",
        ran.out
    );
}

#[test]
fn without_whisper_a_later_change_of_language_gets_a_note() {
    let ran = with_a_change_of_language().run(&["transcribe", "both.wav", "--whisper", "absent"]);
    assert!(ran.code == 0 && ran.err.contains("may not be English"), "{}", ran.err);
}

#[test]
fn speech_that_is_taken_for_noise_is_not_left_out_in_silence() {
    const TURKISH: &str = "Günaydın, sevgili dinleyiciler. Bugün köyümüzdeki büyük kuraklık hakkında \
        konuşuyoruz. Çünkü üç yıl boyunca hiç yağmur yağmadı.";
    let desk = Desk::new();
    say(&desk, "tr", TURKISH, "tr.wav");
    // Whether nonsense is doubtful enough to go is a near thing, so it is tried at several speeds.
    for percent in [90, 95, 100, 105, 110, 115] {
        desk.ffmpeg(
            &[desk.path("tr.wav")],
            &format!("-af atempo={percent}/100 tapes/{percent}.wav"),
        );
    }
    let ran = desk.run(&["transcribe", "tapes", "--recogniser", "parakeet", "--plain"]);
    assert!(ran.err.contains("taken for music or noise and left out"), "{}{}", ran.out, ran.err);
}

#[test]
fn the_catalogue_is_followed_unless_the_sound_contradicts_it() {
    let desk = desk();
    desk.write(
        "tapes/catalogue.csv",
        "file,language\naf.wav,Afrikaans\nen.wav,zul\nes.wav,French\n",
    );
    let (found, ran) =
        transcribed(&mut desk.command(&["transcribe", "tapes", "--whisper", "base"]));
    assert_eq!(found, ["whisper af", "parakeet en", "parakeet es"], "{}", ran.err);
    assert!(
        ran.err.contains("the catalogue says French, but it sounds like Spanish"),
        "{}",
        ran.err
    );
}

#[test]
fn options_overrule_the_sound() {
    let desk = desk();
    let run = |options: &[&str]| {
        transcribed(desk.command(&["transcribe", "--whisper", "base"]).args(options))
    };
    assert_eq!(run(&["tapes/es.wav", "--recogniser", "whisper"]).0, ["whisper es"]);
    assert_eq!(run(&["tapes/af.wav", "--language", "nl"]).0, ["parakeet nl"]);
    let (found, ran) =
        run(&["tapes/af.wav", "--language", "Afrikaans", "--recogniser", "parakeet"]);
    assert!(
        found == ["parakeet af"] && ran.err.contains("Parakeet lacks Afrikaans"),
        "{}",
        ran.err
    );
    let (found, ran) = run(&["tapes/af.wav", "--language", "Zulu"]);
    assert!(found.is_empty() && ran.err.contains("neither recogniser knows Zulu"), "{}", ran.err);
}

#[test]
fn a_refresh_keeps_the_language_until_it_is_given_another() {
    let desk = desk();
    let refreshed = |options: &[&str]| {
        let result = desk.json(&[&["ingest", "--refresh", "--whisper", "base"], options].concat());
        result["refreshed"].as_array().unwrap().len()
    };
    desk.json(&["ingest", "tapes/af.wav", "--whisper", "base", "--language", "af"]);
    assert_eq!(refreshed(&[]), 0);
    assert_eq!(refreshed(&["--language", "nl"]), 1);
    assert_eq!(refreshed(&[]), 0);
}

#[test]
fn whispers_words_get_their_speakers_too() {
    base();
    let desk = Desk::new();
    desk.ffmpeg(&[sample(MILL), sample(LIBRARY)], "-filter_complex concat=n=2:v=0:a=1 two.wav");
    let command = "transcribe two.wav --recogniser whisper --whisper base --speakers 2";
    let ran = desk.run(&Vec::from_iter(command.split(' ')));
    let labels =
        Vec::from_iter(ran.out.match_indices("Speaker ").map(|(at, _)| &ran.out[at..][..9]));
    assert_eq!(labels, ["Speaker 1", "Speaker 2"], "{}{}", ran.out, ran.err);
}
