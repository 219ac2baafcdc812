//! Words too common to tell one passage from another.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::Language;

const DETERMINERS: &str =
    "a an the this that these those all any both each few more most no other own same some such";
const PRONOUNS: &str = "i me my myself you your yours yourself yourselves he him his himself she her hers herself \
    it its itself we our ours ourselves they them their theirs themselves who whom which what";
const AUXILIARIES: &str = "be am is are was were been being do does did doing have has had having \
    can could may must ought shall should will would";
const PREPOSITIONS: &str = "about above after against at before below between by down during for from in into \
    of off on out over through to under until up with";
const LINKS: &str = "and as because but if nor or so than while how when where why \
    again further here not once only then there too very";

/// Without accents, as tokens are. "Bajo" and "estado" are left out, being nouns as often as not.
const SPANISH: [&str; 5] = [
    "el la los las lo un una unos unas al del este esta estos estas esto ese esa esos esas eso aquel \
     aquella aquellos aquellas aquello cada todo toda todos todas otro otra otros otras mismo misma \
     mismos mismas algun alguno alguna algunos algunas algo tal tan tanto mas menos",
    "yo tu usted ustedes vos ella ellos ellas ello nosotros nosotras vosotros vosotras me te se nos os \
     le les mi mis ti tus su sus conmigo contigo nuestro nuestra nuestros nuestras vuestro vuestra \
     vuestros vuestras mio mia suyo suya que quien quienes cual cuales cuyo cuya",
    "ser soy eres es somos sois son era eras eramos eran fui fue fuimos fueron sea sean sera seran sido \
     siendo estar estoy estamos estais estan estaba estabamos estaban estuvo haber he has ha hemos \
     habeis han hay habia habiamos habian hubo haya hayan habra habria hubiera",
    "a ante con contra de desde durante en entre hacia hasta para por segun sin sobre tras",
    "y e o u ni pero sino si no porque pues aunque como cuando donde mientras entonces asi aqui alli \
     ahi ya muy tambien",
];
/// "N" is the article 'n.
const AFRIKAANS: [&str; 5] = [
    "die n hierdie daardie daai dit dis al alle albei elke enige ander sulke meer geen",
    "ek jy u hy sy ons julle hulle hul my jou hom haar myne joune syne myself homself haarself \
     hulself onsself se wat wie watter",
    "is was wees gewees het he word geword sal sou kan kon moet moes wil wou mag",
    "aan af agter bo by deur in met na om onder oor op sonder te teen tot tussen uit van vanaf vir voor",
    "en of maar want as dat omdat sodat toe terwyl soos hoe waar wanneer waarom hoekom dan daar hier \
     so nie nog ook net weer baie",
];

fn set_of(lists: [&'static str; 5]) -> HashSet<&'static str> {
    lists.iter().flat_map(|words| words.split_whitespace()).collect()
}

impl Language {
    /// A language without a list has none.
    pub fn is_stop_word(self, token: &str) -> bool {
        static SPANISH_SET: LazyLock<HashSet<&str>> = LazyLock::new(|| set_of(SPANISH));
        static AFRIKAANS_SET: LazyLock<HashSet<&str>> = LazyLock::new(|| set_of(AFRIKAANS));
        match self {
            Self::ENGLISH => is_stop_word(token),
            Self::SPANISH => SPANISH_SET.contains(token),
            Self::AFRIKAANS => AFRIKAANS_SET.contains(token),
            _ => false,
        }
    }
}

/// In English.
pub fn is_stop_word(token: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> =
        LazyLock::new(|| set_of([DETERMINERS, PRONOUNS, AUXILIARIES, PREPOSITIONS, LINKS]));
    let uncontracted = token.strip_suffix("n't").or_else(|| {
        let (word, ending) = token.split_once('\'')?;
        ["s", "d", "m", "ll", "re", "ve"].contains(&ending).then_some(word)
    });
    WORDS.contains(uncontracted.unwrap_or(token)) || ["can't", "won't", "shan't"].contains(&token)
}
