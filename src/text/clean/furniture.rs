//! What a page has besides its text: running heads and feet, and page numbers.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::{Gap, Line, continues};
use crate::text::sentences::is_terminated;

const MAX_HEAD_BYTES: usize = 100;
/// A line must be seen this often to be taken for a running head, unless there are fewer pages.
const REPEATS: usize = 3;
/// A head may be on every other page, and a few pages may have none.
const MAX_PAGE_STEP: u32 = 4;
const MIN_PAGE_LINES: usize = 3;

/// For each line, whether it is furniture.
pub fn find(lines: &[Line]) -> Vec<bool> {
    let mut found: Vec<bool> = lines.iter().map(|line| is_page_number(&line.text)).collect();
    let (at_edge, pages) = edges(lines, &found);
    let mut alike: HashMap<String, Vec<usize>> = HashMap::default();
    for (place, line) in lines.iter().enumerate() {
        if line.text.len() <= MAX_HEAD_BYTES && !found[place] {
            let letters = line.text.chars().filter(|c| c.is_alphabetic());
            alike.entry(letters.flat_map(char::to_lowercase).collect()).or_default().push(place);
        }
    }
    for places in alike.into_values().filter(|places| places.len() > 1) {
        let on_edges: Vec<usize> = places.iter().copied().filter(|&place| at_edge[place]).collect();
        let heads =
            if on_edges.len() >= pages.clamp(2, REPEATS) && on_edges.len() * 2 > places.len() {
                on_edges
            } else if places.len() >= REPEATS && is_unmarked_head(lines, &places) {
                places
            } else {
                continue;
            };
        heads.into_iter().for_each(|place| found[place] = true);
    }
    found
}

fn is_page_number(line: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let named = r"(?i-u:page|pg\.?|p\.) ?([0-9]{1,4}|[ivxlc]+)( ?(of|/) ?[0-9]+)?\.?";
        let framed = r"[-–—\[(] ?([0-9]{1,4}|[ivx]+) ?[-–—\])]";
        let pattern = format!(r"^([0-9]{{1,3}}|{framed}|[-–—\[( ]*{named}[-–—\]) ]*)$");
        Regex::new(&pattern).expect("a valid pattern")
    });
    line.len() <= 30 && PATTERN.is_match(line)
}

/// Which lines are at the top or the foot of a page, and how many pages there are. A page ends at
/// a form feed or at its number.
fn edges(lines: &[Line], is_number: &[bool]) -> (Vec<bool>, usize) {
    let mut pages = vec![Vec::new()];
    for (place, line) in lines.iter().enumerate() {
        // A PDF may draw a page's number straight after its head.
        let follows_head = place > 0 && lines[place - 1].before == Gap::Page;
        if is_number[place] && !follows_head || line.before == Gap::Page {
            pages.push(Vec::new());
        }
        pages.last_mut().expect("there is a page").extend((!is_number[place]).then_some(place));
    }
    pages.retain(|page| page.len() > 1);
    let mut at_edge = vec![false; lines.len()];
    for page in pages.iter().filter(|_| pages.len() > 1) {
        // A head or a foot may have two lines, where the page has room for more than those.
        let depth = if page.len() > 6 { 2 } else { 1 };
        for &place in page[..depth].iter().chain(&page[page.len() - depth..]) {
            at_edge[place] = true;
        }
    }
    (at_edge, pages.len())
}

/// Where nothing marks the pages, a head gives itself away by counting them, by interrupting
/// sentences, or by coming back in capitals at a steady interval.
fn is_unmarked_head(lines: &[Line], places: &[usize]) -> bool {
    let text = |place: usize| lines.get(place).map_or("", |line| &line.text);
    let steps = || places.windows(2).map(|pair| (pair[0], pair[1]));
    let mostly = |count: usize| count * 3 >= (places.len() - 1) * 2;
    let counts_pages = steps().filter(|&(a, b)| {
        let step = page_in(text(b)).zip(page_in(text(a))).and_then(|(b, a)| b.checked_sub(a));
        b - a >= MIN_PAGE_LINES && step.is_some_and(|step| (1..=MAX_PAGE_STEP).contains(&step))
    });
    let interrupts = places.iter().filter(|&&place| {
        let stands_apart = !text(place).starts_with(char::is_lowercase)
            && (lines[place].before != Gap::None || !text(place).contains(char::is_lowercase));
        stands_apart && continues(text(place.wrapping_sub(1)), text(place + 1))
    });
    let interval = (places[places.len() - 1] - places[0]) / (places.len() - 1);
    let steady = steps().filter(|&(a, b)| (b - a).abs_diff(interval) * 5 <= interval);
    let first = text(places[0]);
    let is_title =
        !first.contains(char::is_lowercase) && !first.ends_with(':') && !is_terminated(first);
    mostly(counts_pages.count())
        || interrupts.count() * 2 >= places.len()
        || is_title && interval >= 10 && mostly(steady.count())
}

/// The number at either end of a line.
fn page_in(line: &str) -> Option<u32> {
    line.rsplit(' ').next()?.parse().ok().or_else(|| line.split(' ').next()?.parse().ok())
}
