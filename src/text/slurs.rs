//! Words that Hearken finds where they were said, but never puts forward itself.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::term;

/// Some have harmless senses too. Those are still found by anyone who types them.
const SLURS: &str = "abo beaner chinaman chinamen chink coolie coon cunt dago dagoes darkey darkie darky dyke \
    fag faggot golliwog gook gyp halfbreed heeb honky hymie injun jap jigaboo kaffir kike kraut mongoloid \
    negress nig nigra paki piccaninny pickaninny polack poof \
    poofter raghead redskin retard sambo shemale sheeny spastic spic spick squaw towelhead tranny wetback \
    wog wop yid \
    hotnot kaffer koelie moffie maricon negrata sudaca";

/// Dialect spelling gives this one too many endings to list.
const MANY_SPELLINGS: &str = "nigg";

/// Whether a token is one, in any of its forms.
pub fn is_slur(token: &str) -> bool {
    static TERMS: LazyLock<HashSet<String>> =
        LazyLock::new(|| SLURS.split_whitespace().filter_map(term).map(String::from).collect());
    term(token).is_some_and(|term| TERMS.contains(&*term) || term.starts_with(MANY_SPELLINGS))
}
