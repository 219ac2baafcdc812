//! The text of an RTF document, by version 1.9.1 of its specification.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};

use super::typed::{CELL_BREAK, CELL_END, Typed};

const MAX_DEPTH: usize = 1_000;
/// Destinations that hold no text for a reader, apart from those that `\*` marks.
const NOT_TEXT: &str = "colortbl stylesheet info pict objdata fldinst filetbl listtable listoverridetable \
    revtbl listtext pntext pntxta pntxtb nonshppict shprslt sp xe tc txe rxe ftnsep ftnsepc ftncn aftnsep \
    aftnsepc aftncn nonesttables";
/// Each `\fcharset` with its code page.
const CHARSETS: [(i32, u16); 15] = [
    (0, 1252),
    (77, 10000),
    (128, 932),
    (129, 949),
    (134, 936),
    (136, 950),
    (161, 1253),
    (162, 1254),
    (163, 1258),
    (177, 1255),
    (178, 1256),
    (186, 1257),
    (204, 1251),
    (222, 874),
    (238, 1250),
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Destination {
    #[default]
    Body,
    /// Text of this kind, which is not part of the body.
    Aside(&'static str),
    Fonts,
    Nowhere,
}

/// What a group inherits, and restores when it ends.
#[derive(Clone, Copy, Default)]
struct State {
    destination: Destination,
    font: Option<i32>,
    /// How many characters follow each `\u`, for readers that do not know it.
    fallback_length: usize,
    is_hidden: bool,
    is_deleted: bool,
    in_table: bool,
}

#[derive(Clone, Copy)]
enum Token<'a> {
    Open,
    Close,
    /// A control word, or a control symbol, with its parameter.
    Control(&'a str, Option<i32>),
    /// Of text, in the current code page.
    Byte(u8),
}

struct Tokens<'a>(&'a [u8]);

impl<'a> Tokens<'a> {
    fn take(&mut self, length: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(length.min(self.0.len()));
        self.0 = rest;
        taken
    }

    fn take_while(&mut self, is_wanted: impl Fn(&u8) -> bool) -> &'a str {
        let length = self.0.iter().take_while(|byte| is_wanted(byte)).count();
        str::from_utf8(self.take(length)).unwrap_or_default()
    }

    fn skip(&mut self, byte: u8) -> bool {
        !self.take((self.0.first() == Some(&byte)).into()).is_empty()
    }

    fn next(&mut self) -> Option<Token<'a>> {
        self.take_while(|byte| b"\r\n".contains(byte));
        Some(match *self.take(1).first()? {
            b'{' => Token::Open,
            b'}' => Token::Close,
            b'\\' => self.control()?,
            byte => Token::Byte(byte),
        })
    }

    /// What follows a backslash.
    fn control(&mut self) -> Option<Token<'a>> {
        let word = self.take_while(u8::is_ascii_alphabetic);
        if word.is_empty() {
            return Some(match self.take(1) {
                b"'" => {
                    let byte =
                        hex::decode(self.take(2)).ok().and_then(|bytes| bytes.first().copied());
                    byte.map_or(Token::Control("", None), Token::Byte)
                }
                [byte @ (b'\\' | b'{' | b'}')] => Token::Byte(*byte),
                b"\n" | b"\r" => Token::Control("par", None),
                symbol => Token::Control(str::from_utf8(symbol).unwrap_or_default(), None),
            });
        }
        let is_negative = self.0.get(1).is_some_and(u8::is_ascii_digit) && self.skip(b'-');
        let number = self.take_while(u8::is_ascii_digit).parse::<i32>().ok();
        self.skip(b' ');
        if word == "bin" {
            self.take(number.unwrap_or(0) as usize);
        }
        Some(Token::Control(word, number.map(|number| if is_negative { -number } else { number })))
    }
}

#[derive(Default)]
struct Reader {
    state: State,
    code_page: u16,
    default_font: Option<i32>,
    font_code_pages: HashMap<Option<i32>, u16>,
    /// Text that is not yet decoded, since a character may take two bytes.
    bytes: Vec<u8>,
    /// The first half of a character outside Unicode's first plane.
    surrogate: Option<u16>,
    body: String,
    asides: BTreeMap<&'static str, String>,
}

pub fn read(bytes: &[u8]) -> Result<Typed> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    ensure!(bytes.starts_with(b"{\\rtf"), "it is not RTF, whatever its name says");
    let state = State { fallback_length: 1, ..State::default() };
    let mut reader = Reader { state, code_page: 1252, ..Reader::default() };
    let (mut tokens, mut outer) = (Tokens(bytes), Vec::new());
    let (mut fallback_left, mut is_optional) = (0, false);
    loop {
        let token = tokens.next().context("it is cut off")?;
        if fallback_left > 0 && matches!(token, Token::Byte(_) | Token::Control(..)) {
            fallback_left -= 1;
            continue;
        } else if !matches!(token, Token::Byte(_)) {
            reader.decode()?;
        }
        fallback_left = 0;
        match token {
            Token::Byte(byte) => reader.bytes.push(byte),
            Token::Open => {
                ensure!(
                    outer.len() < MAX_DEPTH,
                    "it nests deeper than the limit of {MAX_DEPTH} levels"
                );
                outer.push(reader.state);
            }
            Token::Close if outer.len() == 1 => return Ok(reader.finish(tokens.0)),
            Token::Close => reader.state = outer.pop().unwrap_or_default(),
            Token::Control("u", Some(unit)) => {
                reader.unicode(unit as u16);
                fallback_left = reader.state.fallback_length;
            }
            Token::Control(word, number) => reader.control(word, number, is_optional),
        }
        is_optional = matches!(token, Token::Control("*", _));
    }
}

impl Reader {
    fn control(&mut self, word: &str, number: Option<i32>, is_optional: bool) {
        if let Some(destination) = destination(word, is_optional, self.state.destination) {
            self.state.destination = destination;
            return self.write("\n");
        }
        let (is_on, code_page) = (number != Some(0), number.and_then(|n| u16::try_from(n).ok()));
        let state = &mut self.state;
        match word {
            "mac" => self.code_page = 10000,
            "pc" => self.code_page = 437,
            "pca" => self.code_page = 850,
            "ansicpg" => self.code_page = code_page.filter(|page| *page > 0).unwrap_or(1252),
            "deff" => self.default_font = number,
            "f" => state.font = number,
            "fcharset" => {
                let known = CHARSETS.iter().find(|(charset, _)| Some(*charset) == number);
                self.font_code_pages.extend(known.map(|(_, page)| (state.font, *page)));
            }
            "cpg" => self.font_code_pages.extend(code_page.map(|page| (state.font, page))),
            "uc" => state.fallback_length = code_page.unwrap_or(1).into(),
            "v" | "deleted" => {
                *if word == "v" { &mut state.is_hidden } else { &mut state.is_deleted } = is_on;
                // Each run of such text is a line of the report.
                self.write(if is_on { "\n" } else { "" });
            }
            "plain" => (state.font, state.is_hidden, state.is_deleted) = (None, false, false),
            "intbl" | "pard" => state.in_table = word == "intbl",
            "par" | "sect" | "page" | "nestcell" | "nestrow" => self.end_lines(2),
            "line" | "column" => self.end_lines(1),
            "cell" if state.destination == Destination::Body => self.body.push(CELL_END),
            "cell" | "row" => self.write("\n"),
            _ => self.write(character(word)),
        }
    }

    fn end_lines(&mut self, count: usize) {
        let in_cell = self.state.in_table && self.aside().is_none();
        self.write(&if in_cell { CELL_BREAK } else { '\n' }.to_string().repeat(count));
    }

    fn unicode(&mut self, unit: u16) {
        if (0xd800..0xdc00).contains(&unit) {
            self.surrogate = Some(unit);
        } else {
            let units = self.surrogate.take().into_iter().chain([unit]);
            self.write(&String::from_iter(char::decode_utf16(units).flatten()));
        }
    }

    fn decode(&mut self) -> Result<()> {
        let bytes = std::mem::take(&mut self.bytes);
        if bytes.is_empty()
            || matches!(self.state.destination, Destination::Fonts | Destination::Nowhere)
        {
            return Ok(());
        }
        let font = self.state.font.or(self.default_font);
        let page = self.font_code_pages.get(&font).copied().unwrap_or(self.code_page);
        let encoding =
            if bytes.is_ascii() { Some(encoding_rs::UTF_8) } else { codepage::to_encoding(page) };
        match encoding
            .and_then(|one| one.decode_without_bom_handling_and_without_replacement(&bytes))
        {
            Some(text) => self.write(&text),
            None => {
                bail!("its text cannot be read in code page {page}; save it as a Word document")
            }
        }
        Ok(())
    }

    /// The kind of the current text, if it is not the body's.
    fn aside(&self) -> Option<&'static str> {
        match self.state {
            State { destination: Destination::Aside(kind), .. } => Some(kind),
            State { is_deleted: true, .. } => Some("deleted text"),
            State { is_hidden: true, .. } => Some("hidden text"),
            _ => None,
        }
    }

    fn write(&mut self, text: &str) {
        match (self.state.destination, self.aside()) {
            (Destination::Fonts | Destination::Nowhere, _) => {}
            (_, Some(kind)) => *self.asides.entry(kind).or_default() += text,
            (_, None) => self.body += text,
        }
    }

    fn finish(self, after_end: &[u8]) -> Typed {
        let mut document = Typed { text: self.body, ..Typed::default() };
        self.asides.iter().for_each(|(kind, text)| document.passed_over.add(kind, text));
        document
            .passed_over
            .add("text after the document's end", &String::from_utf8_lossy(after_end));
        document
    }
}

/// Where the rest of a group goes, if `word` changes that. `\*` makes an unknown one `optional`.
fn destination(word: &str, is_optional: bool, current: Destination) -> Option<Destination> {
    let is_dropped = current == Destination::Nowhere;
    Some(Destination::Aside(match word {
        "fonttbl" => return Some(Destination::Fonts),
        // It stands inside the instructions for its shape.
        "shptxt" => "text boxes",
        _ if is_dropped => return None,
        "header" | "headerl" | "headerr" | "headerf" => "page headers",
        "footer" | "footerl" | "footerr" | "footerf" => "page footers",
        "footnote" => "footnotes",
        "annotation" => "comments",
        _ => {
            let is_no_text = is_optional || NOT_TEXT.split(' ').any(|known| known == word);
            return is_no_text.then_some(Destination::Nowhere);
        }
    }))
}

/// What a control word stands for. Most stand for nothing.
fn character(word: &str) -> &'static str {
    match word {
        "tab" => "\t",
        "~" | "emspace" | "enspace" | "qmspace" => " ",
        "_" => "-",
        "emdash" => "—",
        "endash" => "–",
        "lquote" => "‘",
        "rquote" => "’",
        "ldblquote" => "“",
        "rdblquote" => "”",
        "bullet" => "•",
        "zwj" => "\u{200d}",
        "zwnj" => "\u{200c}",
        _ => "",
    }
}
