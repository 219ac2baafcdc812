//! Real recordings, from a folder that is not part of the project.

use hearken::audio::Windows;

use super::choice::transcribed;
use super::*;

const AUDIO: &str = "../shared/data/audio";

#[test]
#[ignore = "reads ../shared"]
fn worn_english_and_real_spanish_stay_with_parakeet_and_need_no_whisper() {
    let desk = Desk::new();
    for (set, expected) in [("worn", "parakeet en"), ("spanish", "parakeet es")] {
        let mut command = desk.command(&["transcribe", "--plain", "--whisper", "absent"]);
        let (found, ran) = transcribed(command.arg(project(AUDIO).join(set)));
        assert!(ran.code == 0 && found.len() >= 10, "{}", ran.err);
        let told = found.iter().filter(|&found| found == expected).count();
        let untold = found.iter().filter(|&found| found == "parakeet none").count();
        assert!(untold <= 1 && told + untold == found.len(), "{found:?}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn whisper_makes_no_words_of_music_or_noise() {
    let recognizer = base().speaking(Language::ENGLISH).unwrap();
    for entry in std::fs::read_dir(project(AUDIO).join("nonspeech")).unwrap() {
        let path = entry.unwrap().path();
        let window = Windows::open(&path).unwrap().next_window().unwrap().unwrap();
        let words =
            GreedyPass::new(recognizer.as_ref(), &window, Preprocessing::None).plain().words;
        assert_eq!(text_of(&words), "", "{}", path.display());
    }
}
