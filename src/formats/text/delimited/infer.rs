//! Inferring the types of a CSV or TSV input, and from them whether its first row is a header.

use std::collections::HashSet;
use std::ops::Range;

use base::Result;
use column::Field;
use column::text::parse_exact;

use super::convert::{Delimited, Origin};
use super::fields::Grid;
use super::heading::{Top, are_names, distinct_names};
use super::sniff;
use crate::registry::{Escaping, Heading};
use crate::text::guess::Guess;
use crate::text::kinds::{self, Rules};
use crate::text::sample::Sample;

pub(super) fn infer(
    sample: &mut Sample,
    syntax: &mut Delimited,
    top: &Top,
    mut heading: Heading,
    may_have_heading: bool,
) -> Result<(Heading, Vec<Field>)> {
    let options = sample.options;
    let rules = Rules::delimited(options.settings, options.sniffs, syntax.dialect.escaping == Escaping::Quotes);
    let grid = Grid::of_block(&top.block, syntax.dialect)?;
    let quotes_all = options.sniffs && sniff::quotes_all(&grid);
    let mut guesses = Vec::from_iter((0..syntax.width).map(|_| Guess::default()));
    let infers_types = match syntax.dialect.delimiter {
        b'\t' => options.settings.input_format_tsv_use_best_effort_in_schema_inference,
        _ => options.settings.input_format_csv_use_best_effort_in_schema_inference,
    };
    if !infers_types {
        guesses.iter_mut().for_each(|guess| guess.kinds = kinds::TEXT);
    }
    let mut survey = Survey { guesses, rules, quotes_all, has_recurring_name: false, has_repeated_header: false };
    if options.sniffs && are_names(top.names()) {
        syntax.repeated_header = grid.rows().find(|row| !grid.is_blank(row)).map(|row| grid.line(&row).to_vec());
    }
    survey.add_sample(sample, syntax, top)?;
    let is_typed = survey.is_typed();
    let is_guessed = || {
        let is_distinct = top.names().iter().collect::<HashSet<_>>().len() == syntax.width;
        let is_text_above_text = are_names(top.names()) && !survey.has_recurring_name;
        options.guesses_header && syntax.width > 1 && is_distinct && (is_text_above_text || names_periods(top, &grid))
    };
    if may_have_heading && is_typed && are_names(top.names()) {
        heading = Heading::Names;
    } else if may_have_heading && is_guessed() {
        heading = Heading::Names;
        let family = if syntax.dialect.escaping == Escaping::Quotes { "csv" } else { "tsv" };
        let otherwise = format!("if it is data, set input_format_{family}_detect_header = 0");
        sample.notices.push(format!("Took the first row of {} for its header; {otherwise}.", options.name));
    }
    if heading == Heading::None || !is_typed {
        syntax.repeated_header = None;
    } else if survey.has_repeated_header {
        sample.notices.push(format!("Skipped the rows of {} that repeat its header.", options.name));
    }
    let names: Vec<String> = if heading == Heading::None {
        let grid = Grid::new(&top.block.data[..top.rows[0].1], syntax.dialect);
        survey.add_rows(&grid, &Vec::from_iter(grid.rows()), syntax);
        syntax.width = survey.guesses.len();
        (0..syntax.width).map(|index| sample.column_name(index)).collect()
    } else {
        distinct_names(top.names()).collect()
    };
    let mut guesses = Vec::from_iter(names.into_iter().zip(survey.guesses));
    if options.sniffs && heading == Heading::Names {
        // Each line may end in a delimiter, and a spreadsheet fills its empty rows with them.
        let unnamed =
            top.names().iter().zip(&guesses).rev().take_while(|(name, (_, guess))| name.is_empty() && guess.is_blank());
        syntax.unused_fields = unnamed.count().min(guesses.len() - 1);
        guesses.truncate(guesses.len() - syntax.unused_fields);
        syntax.skips_empty_rows = is_typed;
    }
    let columns = sample.settle(&guesses, rules)?;
    for (position, ((field, is_inferred), (_, guess))) in columns.iter().zip(&guesses).enumerate() {
        syntax.columns.push(Origin::field(
            position,
            field.clone(),
            is_inferred.then(|| rules.settle(guess.kinds).1),
            options.settings,
        ));
    }
    Ok((heading, columns.into_iter().map(|column| column.0).collect()))
}

/// Whether the first row is like `city,2023,2024`: names, and several years or dates above what are mostly none.
fn names_periods(top: &Top, grid: &Grid) -> bool {
    const COMPARED_ROWS: usize = 100;
    let is_period = |text: &String| match parse_exact::<u16>(text.as_bytes()) {
        Some(year) => (1800..2200).contains(&year),
        None => kinds::of_quoted(text.as_bytes()) != kinds::TEXT,
    };
    let (periods, names): (Vec<_>, Vec<_>) = top.names().iter().cloned().partition(is_period);
    if periods.len() < 2 || !(are_names(&names) || names == [""]) {
        return false;
    }
    let (mut alike, mut unlike) = (0, 0);
    for row in grid.rows().filter(|row| !grid.is_blank(row)).skip(1).take(COMPARED_ROWS) {
        for (_, text) in top.names().iter().zip(grid.texts(row)).filter(|(name, _)| is_period(name)) {
            alike += usize::from(is_period(&text));
            unlike += usize::from(!is_period(&text) && kinds::of_bare(text.as_bytes()) & kinds::NO_VALUE == 0);
        }
    }
    unlike > 4 * alike
}

/// What the rows below the first have shown.
struct Survey {
    guesses: Vec<Guess>,
    rules: Rules,
    /// Where everything is in quotes, they do not mark text.
    quotes_all: bool,
    /// Whether a field of the first row stands again in its column.
    has_recurring_name: bool,
    has_repeated_header: bool,
}

impl Survey {
    fn is_typed(&self) -> bool {
        self.guesses.iter().any(|guess| !guess.data_type(self.rules).value_type().is_string())
    }

    fn add_sample(&mut self, sample: &mut Sample, syntax: &Delimited, top: &Top) -> Result<()> {
        let mut next = Some(top.below(Heading::Names));
        while let Some(block) = next {
            let grid = Grid::of_block(&block, syntax.dialect)?;
            // Rows of the wrong width are left for the real pass to report.
            let rows = grid.rows().filter(|row| syntax.has_width(&grid, row)).take(sample.rows_left());
            let (repeats, rows): (Vec<_>, Vec<_>) = rows.partition(|row| syntax.repeats_header(&grid, row));
            self.add_rows(&grid, &rows, syntax);
            self.has_repeated_header |= !repeats.is_empty();
            if block.number == 0 && !self.is_typed() {
                let is_name = |(field, name): (usize, &String)| *grid.text(&grid.cell(field, true)) == *name.as_bytes();
                self.has_recurring_name =
                    rows.iter().chain(&repeats).any(|row| row.clone().zip(top.names()).any(is_name));
            }
            sample.count_rows((rows.len() + repeats.len()).max(1));
            next = sample.next_block()?;
        }
        Ok(())
    }

    fn add_rows(&mut self, grid: &Grid, rows: &[Range<usize>], syntax: &Delimited) {
        let (rules, is_csv) = (self.rules, syntax.dialect.escaping == Escaping::Quotes);
        let quotes_mark_text = !self.quotes_all && !rules.finds_numbers_in_strings;
        for row in rows {
            if syntax.allows_any_width && row.len() > self.guesses.len() {
                self.guesses.resize_with(row.len(), Guess::default);
            }
            for (guess, field) in self.guesses.iter_mut().zip(row.clone()).filter(|(guess, _)| !guess.is_plainly_text())
            {
                let cell = grid.cell(field, true);
                let text = &grid.data[cell.range.clone()];
                match if rules.is_for_files { text.trim_ascii() } else { text } {
                    [] => guess.has_null |= syntax.spelling.empty_is_default,
                    _ if !cell.is_quoted && text.iter().eq(&syntax.spelling.null) => guess.has_null = true,
                    [b'[' | b'{', ..] if is_csv => guess.add_nested_field(&grid.text(&cell), rules),
                    text @ [b'[' | b'{' | b'(', ..] if !is_csv => guess.add_nested_field(text, rules),
                    text => match kinds::of_bare(text) {
                        // A number with a comma needs its quotes, and any other has them because it is text.
                        kinds
                            if cell.is_quoted
                                && quotes_mark_text
                                && kinds & (kinds::LOCAL_NUMBER | kinds::TEXT) == 0 =>
                        {
                            guess.kinds |= kinds::of_quoted(text);
                        }
                        kinds::BOOL if cell.is_quoted && !self.quotes_all => guess.kinds |= kinds::TEXT,
                        kinds if rules.is_for_files => guess.add_typed_field(text, kinds),
                        kinds => guess.kinds |= kinds,
                    },
                }
            }
        }
    }
}
