//! What must hold of every model, however it was made.

use proptest::prelude::*;

use super::*;

fn corpus(text: &str) -> Corpus {
    let mut corpus = Corpus::default();
    corpus.add_text(text);
    corpus
}

/// Sentences of a few common words and many rare ones, so that some contexts have long families.
fn any_corpus() -> impl Strategy<Value = Corpus> {
    let word = prop_oneof![Just("a".to_owned()), "[ab]", "[a-h]{2}"];
    prop::collection::vec(prop::collection::vec(word, 1..8), 1..80).prop_map(|sentences| {
        let mut corpus = Corpus::default();
        sentences.into_iter().for_each(|sentence| corpus.add_sentence(sentence));
        corpus
    })
}

fn any_model() -> impl Strategy<Value = Model> {
    let prune = prop::sample::select(vec![vec![], vec![0, 1], vec![0, 0, 1, 2]]);
    (any_corpus(), 1..=MAX_ORDER, prop::option::of(1..50usize), prune).prop_map(
        |(corpus, order, vocabulary_limit, prune)| {
            let keep = vec!["unseen".into()];
            train(&corpus, &Training { order, vocabulary_limit, keep, prune }).unwrap()
        },
    )
}

impl std::fmt::Debug for Model {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "a model with {:?} n-grams", self.ngrams())
    }
}

/// The states along a walk that prefers likely words, and so reaches long contexts.
fn states(model: &Model) -> Vec<State> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut states = vec![model.no_context(), model.sentence_start()];
    for _ in 0..20 {
        let (state, mut left) = (states[states.len() - 1], random.f32());
        let word = (0..model.vocabulary().words().end).find(|&word| {
            left -= model.next(&state, word).0;
            left < 0.0
        });
        states.push(match word {
            Some(SENTENCE_END) | None => model.sentence_start(),
            Some(word) => model.next(&state, word).1,
        });
    }
    states
}

fn assert_sound(model: &Model) {
    let (size, mut random) = (model.vocabulary().words().end, fastrand::Rng::with_seed(2));
    for state in states(model) {
        let sum = |words: std::ops::Range<WordId>| -> f32 {
            words.map(|word| model.next(&state, word).0).sum()
        };
        assert!((sum(0..size) - 1.0).abs() < 1e-4, "the total is {}", sum(0..size));
        assert!(model.vocabulary().words().all(|word| model.next(&state, word).0 > 0.0));
        for start in [0, random.u32(0..size), random.u32(0..size)] {
            for end in [start, start + 1, random.u32(start..size), size] {
                let (mass, sum) = (model.mass(&state, start..end), sum(start..end));
                assert!((mass - sum).abs() <= 1e-4 * sum, "{mass} is not {sum}");
            }
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn trained_models_are_sound(model in any_model()) {
        assert_sound(&model);
    }
}

#[test]
fn one_word_or_four_sentences_are_enough() {
    for text in ["Rain", "The rain fell. The river rose. The dam held. We slept."] {
        for order in 1..=MAX_ORDER {
            assert_sound(&train(&corpus(text), &Training { order, ..Default::default() }).unwrap());
        }
    }
    assert!(train(&corpus(" ... "), &Training::default()).is_err());
}

#[test]
fn a_small_model_has_the_probabilities_worked_out_on_paper() {
    let model =
        train(&corpus("Rain fell. Snow fell."), &Training { order: 2, ..Default::default() });
    let model = model.unwrap();
    let id = |word| model.vocabulary().id(word).unwrap();
    // Of five different bigrams, two end in "fell". Discounts free half, for five outcomes.
    let fell = (2.0 - 1.0) / 5.0 + 0.5 / 5.0;
    assert!((model.next(&model.no_context(), id("fell")).0 - fell).abs() < 1e-6);
    let after_rain = model.next(&model.sentence_start(), id("rain")).1;
    assert!((model.next(&after_rain, id("fell")).0 - (0.5 + 0.5 * fell)).abs() < 1e-6);
}

#[test]
fn kept_words_come_before_common_ones() {
    let keep = vec!["sputnik".into(), "dam".into()];
    let training = Training { vocabulary_limit: Some(3), keep, ..Default::default() };
    let model = train(&corpus("The rain and the river broke the dam."), &training).unwrap();
    let vocabulary = model.vocabulary();
    assert!(vocabulary.words().map(|id| vocabulary.word(id)).eq(["dam", "sputnik", "the"]));
}

#[test]
fn a_saved_model_answers_the_same_and_damage_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.lm");
    let model = train(&corpus("The rain fell. The river rose."), &Training::default()).unwrap();
    model.save(&path).unwrap();
    let answers = |model: &Model| -> Vec<_> {
        states(model).iter().map(|state| (model.next(state, 4), model.mass(state, 3..6))).collect()
    };
    assert_eq!(answers(&Model::open(&path).unwrap()), answers(&model));

    let whole = std::fs::read(&path).unwrap();
    let open = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        Model::open(&path).map(|model| answers(&model)).map_err(|error| format!("{error:#}"))
    };
    for at in 0..whole.len() {
        assert!(open(&whole[..at]).is_err(), "cut at {at}");
        let mut changed = whole.clone();
        changed[at] ^= 2;
        match open(&changed) {
            Ok(same) => assert_eq!(same, answers(&model), "byte {at} is not padding"),
            Err(message) => assert_eq!(message.contains("newer"), (16..24).contains(&at)),
        }
    }
}
