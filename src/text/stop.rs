//! English words too common to tell one passage from another.

use std::collections::HashSet;
use std::sync::LazyLock;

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

pub fn is_stop_word(token: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        [DETERMINERS, PRONOUNS, AUXILIARIES, PREPOSITIONS, LINKS]
            .iter()
            .flat_map(|words| words.split_whitespace())
            .collect()
    });
    let uncontracted = token.strip_suffix("n't").or_else(|| {
        let (word, ending) = token.split_once('\'')?;
        ["s", "d", "m", "ll", "re", "ve"].contains(&ending).then_some(word)
    });
    WORDS.contains(uncontracted.unwrap_or(token)) || ["can't", "won't", "shan't"].contains(&token)
}
