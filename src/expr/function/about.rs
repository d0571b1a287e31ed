//! The names and manual entry of a function.

/// Feeds lookup, `system.functions`, the manual, and the test that runs every example.
#[derive(Clone, Copy, Debug)]
pub struct About {
    pub name: &'static str,
    /// A description, and then lines of the form ``Example: `f(1)` gives `2`.``
    doc: &'static str,
    aliases: &'static str,
    /// Whether the name may be written in any letter case, as an alias always may.
    pub any_case: bool,
}

impl About {
    pub const fn new(name: &'static str, doc: &'static str) -> Self {
        Self { name, doc, aliases: "", any_case: false }
    }

    /// Other names, with spaces between them.
    pub const fn aliases(self, aliases: &'static str) -> Self {
        Self { aliases, ..self }
    }

    pub const fn any_case(self) -> Self {
        Self { any_case: true, ..self }
    }

    /// Its own name, and then its aliases.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.name].into_iter().chain(self.aliases.split_ascii_whitespace())
    }

    pub fn description(&self) -> &'static str {
        self.doc.split("Example: ").next().unwrap_or_default().trim()
    }

    /// What follows SELECT in each example, and its result in TSV.
    pub fn examples(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        self.doc.split("Example: `").skip(1).filter_map(|example| {
            let (query, rest) = example.split_once("`")?;
            Some((query, rest.trim_start().strip_prefix("gives")?.trim().strip_prefix('`')?.strip_suffix("`.")?))
        })
    }
}
