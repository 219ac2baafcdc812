//! British spellings as American ones, which are what the recogniser writes.

use std::sync::LazyLock;

use foldhash::HashMap;

/// A British and an American ending, the stems that take them, and what may follow.
const FAMILIES: [(&str, &str, &str, &str); 12] = [
    (
        "our",
        "or",
        "arb ard arm behavi cand clam col demean discol disfav dishon endeav fav ferv flav harb hon \
         hum lab misdemean neighb od parl ranc rig rum sav savi splend succ tum unfav val vap vig",
        "s ed ing er ers able ably ful less ite ites hood hoods ly al y ies",
    ),
    (
        "re",
        "er",
        "calib cent centimet fib kilomet lit lust meag met millimet sab scept somb spect theat",
        "s",
    ),
    ("ence", "ense", "def lic off pret", "s less"),
    ("ogue", "og", "anal catal dial", "s"),
    (
        "ll",
        "l",
        "cance channe counse dia due equa fue jewe labe leve marve mode quarre riva signa tota trave tunne",
        "ed ing er ers or ors ous",
    ),
    ("yse", "yze", "anal catal paral", "d"),
    ("ysing", "yzing", "anal catal paral", ""),
    ("mme", "m", "gra kilogra progra", "s"),
    ("ough", "ow", "pl", "s ed ing man share shares"),
    ("ould", "old", "m sm", "s ed ing y er ering"),
    ("ise", "ice", "pract", "s d"),
    ("gement", "gment", "acknowled jud", "s"),
];
const PAIRS: &str = "advisor:adviser advisors:advisers aeroplane:airplane aeroplanes:airplanes ageing:aging aluminium:aluminum \
    anaemia:anemia anaesthetic:anesthetic centred:centered cheque:check cheques:checks cosy:cozy \
    draught:draft encyclopaedia:encyclopedia enrol:enroll enrolment:enrollment fulfil:fulfill \
    fulfilment:fulfillment gaol:jail grey:gray instalment:installment instalments:installments \
    jewellery:jewelry kerb:curb manoeuvre:maneuver manoeuvres:maneuvers mediaeval:medieval \
    moustache:mustache practising:practicing pyjamas:pajamas sceptic:skeptic sceptical:skeptical \
    scepticism:skepticism skilful:skillful sulphur:sulfur tyre:tire tyres:tires whisky:whiskey \
    wilful:willful woollen:woolen";

/// What follows "-is-" in "organise" and its forms.
const ISE_ENDINGS: [&str; 9] =
    ["ise", "ises", "ised", "ising", "iser", "isers", "isation", "isations", "isable"];
/// How the stems of such verbs end. "Advise", "praise" and "otherwise" end differently.
const ISE_STEMS: [&str; 24] = [
    "al", "il", "ol", "an", "en", "in", "on", "gn", "rn", "ar", "er", "or", "ur", "at", "et", "it",
    "ot", "ic", "am", "im", "om", "as", "og", "th",
];
const ALWAYS_ISE: [&str; 5] = ["prom", "comprom", "unprom", "uncomprom", "treat"];

static WORDS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let pairs = PAIRS.split_whitespace().filter_map(|pair| pair.split_once(':'));
    let mut words: HashMap<_, _> = pairs.map(|(from, to)| (from.into(), to.into())).collect();
    for (british, american, stems, endings) in FAMILIES {
        for stem in stems.split_whitespace() {
            for ending in endings.split_whitespace().chain([""]) {
                let [from, to] = [british, american].map(|part| format!("{stem}{part}{ending}"));
                words.insert(from, to);
            }
        }
    }
    words
});

/// The American spellings of the British words that may begin with `prefix`.
pub fn american_from(prefix: &str) -> Vec<String> {
    let listed = WORDS.keys().filter(|british| british.starts_with(prefix)).cloned();
    let with_ise = ISE_ENDINGS.iter().flat_map(|ending| {
        (2..=ending.len())
            .filter_map(move |cut| Some(prefix.strip_suffix(&ending[..cut])?.to_owned() + ending))
    });
    listed.chain(with_ise).map(|british| american(&british)).collect()
}

pub fn american(word: &str) -> String {
    let (word, possessive) = word.split_at(word.strip_suffix("'s").unwrap_or(word).len());
    let with_z = || {
        let stem = ISE_ENDINGS.iter().find_map(|ending| word.strip_suffix(ending))?;
        let takes_z = stem.len() > 3 && ISE_STEMS.iter().any(|end| stem.ends_with(end));
        (takes_z && !ALWAYS_ISE.contains(&stem))
            .then(|| format!("{stem}iz{}", &word[stem.len() + 2..]))
    };
    WORDS.get(word).cloned().or_else(with_z).unwrap_or_else(|| word.into()) + possessive
}
