//! The normalisers of languages other than English.

use proptest::prelude::*;

use crate::text::Language;

fn assert_reads(language: Language, cases: &[(&str, &str)]) {
    for (ways, expected) in cases {
        for text in ways.split(" | ") {
            assert_eq!(language.normalised(text).join(" "), *expected, "{text}");
        }
    }
}

#[test]
fn spanish_numbers_are_the_same_in_words_and_digits() {
    assert_reads(
        Language::SPANISH,
        &[
            ("veintiuno | veintiún | veinte y uno | 21", "21"),
            ("once | 11", "11"),
            ("mil novecientos cuarenta | 1940 | 1.940", "1940"),
            ("en mil ochocientos noventa y ocho, dos barcos", "en 1898 2 barcos"),
            (
                "doscientas treinta y una mil casas | 231.000 casas | 231 000 casas | 231 mil casas",
                "231000 casas",
            ),
            (
                "dos millones quinientos mil | 2.500.000 | 2,5 millones | dos coma cinco millones",
                "2.5 millones",
            ),
            ("tres mil millones", "3000 millones"),
            ("un millón | 1,000,000", "1 millones"),
            ("el cien por ciento | el 100% | el 100 %", "el 100 porciento"),
            ("por ciento veinte pesos", "por 120 pesos"),
            ("cero coma cero cinco | 0,05", "0.05"),
            ("una casa y un perro, millones de veces", "una casa y un perro millones de veces"),
            ("dos y tres", "2 y 3"),
            ("el 1º de mayo | el primero de mayo", "el primero de mayo"),
            ("Eh, el Sr. Muñoz", "el senor munoz"),
        ],
    );
}

#[test]
fn afrikaans_numbers_are_the_same_in_words_and_digits() {
    assert_reads(
        Language::AFRIKAANS,
        &[
            ("een-en-twintig | eenentwintig | een en twintig | 21", "21"),
            (
                "negentien agt-en-veertig | negentienhonderd agt-en-veertig | neëntien ag-en-veertig",
                "1948",
            ),
            ("tweeduisend en tien | twee duisend tien | twintig tien", "2010"),
            ("'n honderd skape | honderd skape | ’n honderd skape | eenhonderd skape", "100 skape"),
            ("nege honderd duisend | 900 000", "900000"),
            ("drie komma vyf persent | 3,5%", "3.5 persent"),
            ("die een-en-twintigste eeu | die 21ste eeu", "die 21ste eeu"),
            ("eerste, tweede en agtste", "1ste 2de en 8ste"),
            ("'n hond | ’n hond | ŉ hond", "n hond"),
            ("Ag, die eende en die tiener", "ag die eende en die tiener"),
            ("vyftien, sestien, agtien, sestig", "15 16 18 60"),
            ("twee en drie", "2 en 3"),
            ("duisend en die res", "1000 en die res"),
            ("mnr. Botha", "meneer botha"),
        ],
    );
}

#[test]
fn each_language_keeps_its_rules_to_itself() {
    let text = "once ten elf colour um a e";
    for (language, expected) in [
        (Language::ENGLISH, "once 10 elf color a e"),
        (Language::SPANISH, "11 ten elf colour um a e"),
        (Language::AFRIKAANS, "once ten 11 colour a e"),
        (Language::OTHER, text),
    ] {
        assert_reads(language, &[(text, expected)]);
    }
}

#[test]
fn other_scripts_keep_what_tells_their_words_apart() {
    assert_reads(
        Language::OTHER,
        &[
            ("L'eau, Straße, Łódź", "l eau strasse lodz"),
            ("ΟΔΟΣ | οδός", "οδοσ"),
            ("Ёлка", "елка"),
            ("كَتَبَ | كتب", "كتب"),
            ("काम कम हिन्दी", "काम कम हिन्दी"),
            ("1949年北京 | 1949 年北 京", "1949 年 北 京"),
            ("น้ำมัน", "น้ํ า มั น"),
        ],
    );
    assert_ne!(Language::OTHER.normalised("かき"), Language::OTHER.normalised("かぎ"));
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn any_run_of_number_words_gives_tokens_in_order(
        text in "((mil|millones|un|ciento|y|coma|dos|'n|en|een|honderd|duisend|miljard|komma|ag|agste|999999999999999|000|1[.,]5|é) ){0,12}"
    ) {
        for language in [Language::SPANISH, Language::AFRIKAANS, Language::OTHER] {
            let tokens = language.normalise(text.split_whitespace());
            prop_assert!(tokens.is_sorted_by_key(|token| token.words.start));
            prop_assert_eq!(tokens.last().map_or(0, |token| token.words.end), text.split_whitespace().count());
        }
    }
}
