//! Ruling out most of many regular expressions in one pass over a text, by the words that their matches must begin with.

use aho_corasick::AhoCorasick;
use base::{Result, error};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::literal::Extractor;

pub struct Beginnings {
    words: AhoCorasick,
    /// For each word, the expression that it is from.
    owners: Vec<usize>,
    /// For each expression, whether a match may begin in some other way.
    is_open: Vec<bool>,
}

impl Beginnings {
    pub fn new<'a>(patterns: impl Iterator<Item = &'a str>) -> Result<Self> {
        let (mut words, mut owners, mut is_open) = (Vec::new(), Vec::new(), Vec::new());
        for (owner, pattern) in patterns.enumerate() {
            let own = words_of(pattern);
            is_open.push(own.is_none());
            words.extend(own.into_iter().flatten());
            owners.resize(words.len(), owner);
        }
        let words =
            AhoCorasick::new(words).map_err(|cause| error!(CannotCompileRegexp, "too many expressions: {cause}"))?;
        Ok(Self { words, owners, is_open })
    }

    /// Leaves in `candidates` whether each expression may match.
    pub fn mark(&self, text: &[u8], candidates: &mut Vec<bool>) {
        candidates.clone_from(&self.is_open);
        self.words.find_overlapping_iter(text).for_each(|found| candidates[self.owners[found.pattern()]] = true);
    }
}

fn words_of(pattern: &str) -> Option<Vec<Vec<u8>>> {
    let parsed = ParserBuilder::new().utf8(false).build().parse(pattern).ok()?;
    let prefixes = Extractor::new().limit_total(16).limit_class(4).extract(&parsed);
    let words = prefixes.literals().filter(|words| words.iter().all(|word| word.len() > 1))?;
    Some(words.iter().map(|word| word.as_bytes().to_vec()).collect())
}
