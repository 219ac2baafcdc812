use anyhow::Context;

use super::*;
use crate::transcript::spoken;

const ENGLISH: &str =
    "We left the harbour before the storm, and all of the boats came back with us.";
const SPANISH: &str = "Mi abuelo trabajaba en las minas y los domingos tocaba con sus hermanos.";
const DUTCH: &str = "Mijn grootvader werkte op de boerderij en wij gingen ieder weekend bij hem op \
    bezoek, want hij was niet graag alleen.";
const BABBLE: &str = "Boredah Baub Kelurden Charadham Sugber";

/// The outcome in a few words. `answers` are each Whisper's guess and its probability, the scout's
/// first. One that has no answer there cannot be had.
fn decided(catalogue: &str, windows: &[(&str, f32)], answers: &[(&str, f32)]) -> String {
    let heard = |&(text, confidence): &(&str, f32)| {
        spoken(text, 0).into_iter().map(|word| Word { confidence, ..word }).collect()
    };
    let opinion = Opinion::of(&windows.iter().map(heard).collect::<Vec<_>>(), true);
    let mut asked = String::new();
    let ask = |judge: Judge| {
        asked += &format!(", asked {judge:?}");
        let &(tag, probability) = answers.get(judge as usize).context("offline")?;
        Ok(Odds::mean(Language::named(tag).map(|one| vec![(one, probability)]).into_iter()))
    };
    match decide(&Language::all_named(catalogue), &opinion, ask) {
        Ok(Verdict { language, kind, remark }) => {
            let (tag, remark) = (language.map_or("none", Language::tag), remark.map(|_| ", noted"));
            format!("{tag} by {kind:?}{asked}{}", remark.unwrap_or_default())
        }
        Err(_) => format!("fails{asked}"),
    }
}

#[test]
fn plain_english_and_spanish_need_no_whisper() {
    assert_eq!(decided("", &[(ENGLISH, 0.65)], &[]), "en by Parakeet");
    assert_eq!(decided("", &[("", 0.0), (SPANISH, 0.97)], &[]), "es by Parakeet");
    assert_eq!(decided("Dutch", &[(DUTCH, 0.8)], &[]), "nl by Parakeet");
    assert_eq!(decided("", &[("Pearl Harbor", 0.95)], &[]), "none by Parakeet");
}

#[test]
fn badly_worn_english_stays_with_parakeet_whatever_can_be_had() {
    let worn = [(ENGLISH, 0.5)];
    assert_eq!(decided("", &worn, &[("en", 0.8)]), "en by Parakeet, asked Scout");
    assert_eq!(decided("", &worn, &[("cy", 0.3)]), "en by Parakeet, asked Scout");
    assert_eq!(decided("", &worn, &[]), "en by Parakeet, asked Scout, noted");
    let model_set = [("One small pill per man", 0.55)];
    assert_eq!(decided("", &model_set, &[("en", 0.4)]), "en by Parakeet, asked Scout");
    assert_eq!(decided("", &model_set, &[]), "none by Parakeet, asked Scout, noted");
}

#[test]
fn confident_dutch_may_be_afrikaans() {
    let (dutch, both) = ([(DUTCH, 0.95)], "asked Scout, asked Transcriber");
    assert_eq!(decided("", &dutch, &[("nl", 0.7), ("af", 0.8)]), format!("af by Whisper, {both}"));
    assert_eq!(decided("", &dutch, &[("nl", 0.99)]), "nl by Parakeet, asked Scout");
    assert_eq!(decided("", &dutch, &[]), "fails, asked Scout");
    let sure = [("nl", 0.99); 2];
    assert_eq!(decided("Afrikaans", &dutch, &sure), "af by Whisper, asked Transcriber");
    assert_eq!(decided("Afrikaans", &dutch, &[]), "fails, asked Transcriber");
}

#[test]
fn an_announcement_in_english_does_not_decide() {
    let windows = [(ENGLISH, 0.99), (BABBLE, 0.3), (BABBLE, 0.3)];
    let found = decided("", &windows, &[("cy", 0.6); 2]);
    assert_eq!(found, "cy by Whisper, asked Scout, asked Transcriber");
    assert_eq!(decided("English; Welsh", &[(ENGLISH, 0.99)], &[]), "en by Whisper");
}

#[test]
fn a_catalogue_that_is_plainly_wrong_is_noted_and_overruled() {
    assert_eq!(decided("Afrikaans", &[(ENGLISH, 0.97)], &[]), "en by Parakeet, noted");
    let found = decided("English", &[(BABBLE, 0.3)], &[("tr", 0.95); 2]);
    assert_eq!(found, "tr by Whisper, asked Scout, asked Transcriber, noted");
    let unsure = decided("English", &[(BABBLE, 0.3)], &[("tr", 0.6); 2]);
    assert_eq!(unsure, "en by Parakeet, asked Scout, asked Transcriber");
}

#[test]
fn noise_never_fetches_the_large_model() {
    assert_eq!(decided("", &[("", 0.0)], &[("", 0.0)]), "none by Parakeet, asked Scout");
    assert_eq!(decided("", &[("", 0.0)], &[]), "none by Parakeet, asked Scout, noted");
}
