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

/// Words drawn from the model, which therefore reach its long contexts.
fn walk(model: &Model) -> Vec<WordId> {
    let (mut random, mut words) = (fastrand::Rng::with_seed(1), vec![vocabulary::SENTENCE_START]);
    while words.len() < 20 {
        let (state, mut left) = (model.after(words.clone()), random.f32());
        let word = (0..model.vocabulary().words().end).find(|&word| {
            left -= model.next(&state, word).0;
            left < 0.0
        });
        words.push(word.filter(|&word| word != SENTENCE_END).unwrap_or(words[0]));
    }
    words
}

fn states_along(model: &Model, words: &[WordId]) -> Vec<State> {
    (0..words.len()).map(|length| model.after(words[..length].to_vec())).collect()
}

fn states(model: &Model) -> Vec<State> {
    states_along(model, &walk(model))
}

fn assert_sound(model: &Model) {
    let words = walk(model);
    let one_by_one =
        states(model).into_iter().zip(&words).map(|(state, &word)| model.next(&state, word).0);
    assert_eq!(model.score(&words, usize::MAX), one_by_one.collect::<Vec<_>>());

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

    #[test]
    fn mixed_models_are_sound(a in any_model(), b in any_model(), weight in 0.01..0.99f32) {
        let mixed = Joint::new([&a, &b]).mix(&[weight, 1.0 - weight]);
        assert_sound(&mixed);
        assert_sound(&Joint::new([&mixed, &a]).mix(&[0.5, 0.5]));
        assert_sound(&through_arpa(&mixed));
    }

    #[test]
    fn arpa_keeps_every_probability(model in any_model()) {
        let imported = through_arpa(&model);
        assert_sound(&imported);
        assert_alike(&model, &imported);
    }

    #[test]
    fn a_model_in_a_mixture_is_as_if_trained_on_the_joint_vocabulary(
        text in any_corpus(),
        other in any_model(),
    ) {
        let words = other.vocabulary().words().map(|id| other.vocabulary().word(id).into());
        let widened = train(&text, &Training { keep: words.collect(), ..Default::default() }).unwrap();
        let model = train(&text, &Training::default()).unwrap();
        assert_alike(&Joint::new([&model, &other]).mix(&[1.0, 0.0]), &widened);
    }
}

fn through_arpa(model: &Model) -> Model {
    let mut text = Vec::new();
    arpa::write(model, &mut text).unwrap();
    from_arpa(str::from_utf8(&text).unwrap()).unwrap()
}

fn from_arpa(text: &str) -> anyhow::Result<Model> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Model::import(file.path())
}

fn assert_alike(a: &Model, b: &Model) {
    assert_eq!(a.vocabulary().parts(), b.vocabulary().parts());
    for (in_a, in_b) in states(a).iter().zip(states_along(b, &walk(a))) {
        for word in 0..a.vocabulary().words().end {
            let (p, q) = (a.next(in_a, word).0, b.next(&in_b, word).0);
            assert!((p - q).abs() <= 1e-3 * p, "{p} is not {q}");
        }
    }
}

/// A back-off model as pruning tools leave them: "b a" is missing though "b a b" is there, and
/// "a a" is far less likely than backing off would make it.
const PRUNED: &str = "A comment\n\\data\\\nngram 1=5\nngram 2=2\nngram 3=1\n\n\\1-grams:\n\
    -1 <UNK>\n-99 <s>\n-1 </s>\n-0.5 a 0.1\n-0.3 b -0.2\n\n\\2-grams:\n-9 a a\n-0.4 a b -0.25\n\n\
    \\3-grams:\n-0.1 b a b\n\n\\end\\\n";

#[test]
fn an_imported_model_backs_off_as_arpa_says() {
    let model = from_arpa(PRUNED).unwrap();
    let id = |word| model.vocabulary().id(word).unwrap_or(UNKNOWN);
    for (context, word, expected) in [
        ("a", "a", -9.0),
        ("a", "zebra", 0.1 - 1.0),
        ("b", "a", -0.2 - 0.5),
        ("b a", "b", -0.1),
        ("b a", "a", -9.0),
        ("a b", "b", -0.25 - 0.2 - 0.3),
    ] {
        let state = model.after(context.split(' ').map(id));
        let probability = model.next(&state, id(word)).0;
        assert!((probability.log10() - expected).abs() < 1e-5, "{context} {word}");
        assert!((model.mass(&state, id(word)..id(word) + 1) - probability).abs() < 1e-6);
    }
}

#[test]
fn a_faulty_arpa_file_is_refused_with_the_cause() {
    for (right, wrong, cause) in [
        ("\\data\\", "data", "neither a Hearken language model nor an ARPA file"),
        ("\\end\\", "", "cut short"),
        ("2=2", "2=3", "promises 3 2-grams, but there are 2"),
        ("3=1", "3=1\nngram 7=1", "line 6: "),
        ("-9 a a", "-9 a c", "line 15: \"c\" is not among the 1-grams"),
        ("-9 a a", "-9 a b", "\"a b\" is listed twice"),
        ("-9 a a", "-9 a", "line 15: "),
        ("-9 a a", "0.5 a a", "line 15: "),
        ("-9 a a", "nan a a", "line 15: "),
        ("b -0.25", "b 99", "line 16: "),
        ("\\2-grams:", "\\3-grams:", "line 14: "),
    ] {
        let message = format!("{:#}", from_arpa(&PRUNED.replace(right, wrong)).unwrap_err());
        assert!(message.contains(cause), "{wrong}: {message}");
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
