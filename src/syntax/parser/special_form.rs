//! The forms of standard SQL that have keywords inside them: CASE, INTERVAL, CAST, EXTRACT, TRIM and so on.

use base::{Result, Span, error};

use super::Parser;
use crate::ast::{Expr, ExprKind, Literal, Name};
use crate::literal::number;
use crate::token::TokenKind;

/// Each unit of time, its abbreviations, and the function that extracts it.
const UNITS: &[(&str, &[&str], &str)] = &[
    ("Nanosecond", &["ns"], "toNanosecond"),
    ("Microsecond", &["mcs"], "toMicrosecond"),
    ("Millisecond", &["ms"], "toMillisecond"),
    ("Second", &["ss", "s"], "toSecond"),
    ("Minute", &["mi", "n"], "toMinute"),
    ("Hour", &["hh", "h"], "toHour"),
    ("Day", &["dd", "d"], "toDayOfMonth"),
    ("Week", &["wk", "ww"], "toISOWeek"),
    ("Month", &["mm", "m"], "toMonth"),
    ("Quarter", &["qq", "q"], "toQuarter"),
    ("Year", &["yyyy", "yy"], "toYear"),
];

/// What EXTRACT takes besides units.
const FIELDS: &[(&str, &str)] =
    &[("EPOCH", "toUnixTimestamp"), ("DOY", "toDayOfYear"), ("ISODOW", "toDayOfWeek"), ("ISOYEAR", "toISOYear")];

/// The fields that count so many years.
const ERAS: &[(&str, i128)] = &[("DECADE", 10), ("CENTURY", 100), ("MILLENNIUM", 1000)];

#[derive(Clone, Copy)]
struct Unit {
    name: &'static str,
    extractor: &'static str,
}

impl Unit {
    fn named(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        let full = word.strip_prefix("sql_tsi_").or(word.strip_suffix('s')).unwrap_or(&word);
        let found =
            UNITS.iter().find(|(name, short, _)| name.eq_ignore_ascii_case(full) || short.contains(&word.as_str()));
        found.map(|&(name, _, extractor)| Self { name, extractor })
    }

    fn interval(self, count: Expr, span: Span) -> Expr {
        Expr::call(format!("toInterval{}", self.name), vec![count], span)
    }
}

/// The name and arguments of the call that a form stands for.
type Desugared = (&'static str, Vec<Expr>);

impl Parser<'_> {
    /// A form that begins with a keyword rather than like a call. Each of these keywords may also name a column.
    pub(super) fn keyword_form(&mut self) -> Result<Option<Expr>> {
        let start = self.peek().span;
        if self.ahead(1).kind == TokenKind::String
            && let Some(function) = self.choose(&[("DATE", "toDate"), ("TIMESTAMP", "toDateTime")])
        {
            let text = Expr::string(self.quoted_bytes()?, self.previous().span);
            return Ok(Some(Expr::call(function, vec![text], self.since(start))));
        }
        if self.follows_operand(1) {
            return Ok(None);
        }
        if self.eat("CASE") {
            let (function, arguments) = self.case()?;
            return Ok(Some(Expr::call(function, arguments, self.since(start))));
        }
        if self.at("INTERVAL") && self.has_unit() {
            self.advance();
            return self.interval(start).map(Some);
        }
        Ok(None)
    }

    fn case(&mut self) -> Result<Desugared> {
        let function = if self.at("WHEN") { "multiIf" } else { "caseWithExpression" };
        let mut arguments = if self.at("WHEN") { Vec::new() } else { vec![self.aliased()?] };
        loop {
            self.expect("WHEN")?;
            arguments.push(self.aliased()?);
            self.expect("THEN")?;
            arguments.push(self.aliased()?);
            if !self.at("WHEN") {
                break;
            }
        }
        let otherwise = self.after("ELSE", Self::aliased)?;
        self.expect("END")?;
        arguments.push(otherwise.unwrap_or(Expr::literal(Literal::Null, self.previous().span)));
        Ok((function, arguments))
    }

    /// Tells the keyword INTERVAL from a column of that name, by whether a unit comes before the expression ends.
    fn has_unit(&self) -> bool {
        if matches!(self.ahead(1).kind, TokenKind::String | TokenKind::Number) || self.ahead(1).is_any(&["(", "{"]) {
            return true;
        }
        /// Bounds the look ahead. A count is seldom more than a few tokens long.
        const MAX_LOOKAHEAD: usize = 200;
        let mut depth = 0;
        for token in (1..MAX_LOOKAHEAD).map(|distance| self.ahead(distance)) {
            depth += i32::from(token.is_any(&["(", "["])) - i32::from(token.is_any(&[")", "]"]));
            if depth < 0 || (depth == 0 && token.is_any(&[",", "", "FROM", "AS", "INTERVAL"])) {
                return false;
            }
            if depth == 0 && Unit::named(token.text).is_some() {
                return true;
            }
        }
        true
    }

    fn unit(&mut self) -> Result<Unit> {
        let unit = Unit::named(self.peek().text).ok_or_else(|| self.expected("a unit of time, such as DAY"))?;
        self.advance();
        Ok(unit)
    }

    /// `1 DAY`, `'1' DAY`, `'1 day'`, or `'1 day 2 hours'`, which is a tuple of intervals.
    fn interval(&mut self, start: Span) -> Result<Expr> {
        if self.peek().kind != TokenKind::String || !self.peek().text.contains(char::is_alphabetic) {
            let count = self.aliased()?;
            return Ok(self.unit()?.interval(count, self.since(start)));
        }
        let text = self.string()?;
        let span = self.since(start);
        let words: Vec<&str> = text.split_whitespace().collect();
        let intervals = words.chunks(2).map(|pair| {
            let count = number(pair[0].trim_start_matches(['-', '+']), pair[0].starts_with('-'))?;
            Some(Unit::named(pair.get(1)?)?.interval(Expr::literal(count, span), span))
        });
        let malformed = || error!(SyntaxError, "expected an interval such as '1 day' or '1 day 2 hours'").at(span);
        let mut intervals = intervals.collect::<Option<Vec<_>>>().ok_or_else(malformed)?;
        Ok(if intervals.len() == 1 { intervals.remove(0) } else { Expr::call("tuple", intervals, span) })
    }

    /// A form that looks like a call, from just inside its parenthesis. `None` for an ordinary function.
    pub(super) fn special_call(&mut self, name: &Name) -> Result<Option<Expr>> {
        let (function, arguments) = match name.text.to_ascii_lowercase().as_str() {
            "cast" => self.cast()?,
            "extract" if self.ahead(1).is("FROM") => self.extract()?,
            "extract" => ("extract", self.separated(&[])?),
            "date_part" | "datepart" => self.date_part()?,
            "substring" => ("substring", self.separated(&["FROM", "FOR"])?),
            "overlay" => ("overlay", self.separated(&["PLACING", "FROM", "FOR"])?),
            "position" => self.position()?,
            "trim" => self.trim()?,
            "ltrim" => ("trimLeft", self.separated(&[])?),
            "rtrim" => ("trimRight", self.separated(&[])?),
            "dateadd" | "date_add" | "timestampadd" | "timestamp_add" => ("plus", self.date_shift()?),
            "datesub" | "date_sub" | "timestampsub" | "timestamp_sub" => ("minus", self.date_shift()?),
            "datediff" | "date_diff" | "timestampdiff" | "timestamp_diff" => self.date_difference()?,
            "exists" => ("exists", vec![self.argument()?]),
            _ => return Ok(None),
        };
        self.expect(")")?;
        Ok(Some(Expr::call(function, arguments, self.since(name.span))))
    }

    /// Arguments with commas between them, or else the given keywords in their order.
    fn separated(&mut self, keywords: &[&str]) -> Result<Vec<Expr>> {
        let mut arguments = Vec::new();
        let mut keywords = keywords.iter();
        while !self.at(")") {
            arguments.push(if self.is_query(0) { self.argument()? } else { self.expr()? });
            if !keywords.clone().any(|keyword| self.at(keyword))
                && let (Some(alias), Some(last)) = (self.alias()?, arguments.last_mut())
            {
                last.alias = Some(alias);
            }
            if !keywords.next().is_some_and(|keyword| self.eat(keyword)) && !self.eat(",") {
                break;
            }
        }
        Ok(arguments)
    }

    /// `CAST(x AS Type)` or `CAST(x, 'Type')`. In either, `x` may have an alias.
    fn cast(&mut self) -> Result<Desugared> {
        let mut value = self.expr()?;
        if !self.at("AS") || self.ahead(2).is_any(&["AS", ","]) {
            value.alias = self.alias()?.or(value.alias);
        }
        if self.eat(",") {
            let name = self.loosely_aliased()?;
            let more = if self.eat(",") { self.separated(&[])? } else { Vec::new() };
            return Ok(("CAST", [self.with_exact_digits(value, &name), name].into_iter().chain(more).collect()));
        }
        self.expect("AS")?;
        let name = self.type_as_string()?;
        Ok(("CAST", vec![self.with_exact_digits(value, &name), name]))
    }

    fn extract(&mut self) -> Result<Desugared> {
        let span = self.peek().span;
        let field = self.advance().text;
        self.expect("FROM")?;
        self.field_of(field, span)
    }

    fn date_part(&mut self) -> Result<Desugared> {
        let span = self.peek().span;
        let field = self.string()?;
        self.expect(",")?;
        self.field_of(&field, span)
    }

    /// A field of the date or time that comes next.
    fn field_of(&mut self, field: &str, span: Span) -> Result<Desugared> {
        if field.eq_ignore_ascii_case("DOW") {
            let sunday_is_zero = Expr::literal(Literal::Integer(2), span);
            return Ok(("toDayOfWeek", vec![self.loosely_aliased()?, sunday_is_zero]));
        }
        if let Some(&(_, years)) = ERAS.iter().find(|(name, _)| name.eq_ignore_ascii_case(field)) {
            let number = |number| Expr::literal(Literal::Integer(number), span);
            let year = Expr::call("toYear", vec![self.loosely_aliased()?], span);
            // The first century and millennium begin with the year 1, and decades with the year 0.
            let year = if years > 10 { Expr::call("plus", vec![year, number(years - 1)], span) } else { year };
            return Ok(("intDiv", vec![year, number(years)]));
        }
        let other = FIELDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(field)).map(|field| field.1);
        let unknown = || error!(SyntaxError, "expected a field of a date or time, such as DAY or DOY").at(span);
        let function = other.or_else(|| Some(Unit::named(field)?.extractor)).ok_or_else(unknown)?;
        Ok((function, vec![self.loosely_aliased()?]))
    }

    /// `position(needle IN haystack)` first reads as one argument.
    fn position(&mut self) -> Result<Desugared> {
        let mut arguments = self.separated(&[])?;
        if let [only] = arguments.as_mut_slice()
            && only.arguments_of("in").is_some()
            && let ExprKind::Call(call) = &mut only.kind
        {
            arguments = call.arguments.drain(..).rev().collect();
        }
        Ok(("position", arguments))
    }

    fn trim(&mut self) -> Result<Desugared> {
        let sides = [("BOTH", "trimBoth"), ("LEADING", "trimLeft"), ("TRAILING", "trimRight")];
        let is_column = self.follows_operand(1) && !self.ahead(1).is("FROM");
        let side = if is_column { None } else { self.choose(&sides) };
        let mut arguments = if self.at("FROM") { Vec::new() } else { self.separated(&[])? };
        if let Some(text) = self.after("FROM", Self::loosely_aliased)? {
            arguments.insert(0, text);
        }
        Ok((side.unwrap_or("trimBoth"), arguments))
    }

    /// `unit, count, date` or `date, interval`.
    fn date_shift(&mut self) -> Result<Vec<Expr>> {
        let start = self.peek().span;
        let arguments = match <[Expr; 3]>::try_from(self.separated(&[])?) {
            Ok(arguments) => arguments,
            Err(arguments) => return Ok(arguments),
        };
        let [unit, count, date] = arguments;
        let word = match unit.as_literal() {
            Some(Literal::String(word)) => str::from_utf8(word).ok(),
            _ => unit.as_name().map(|name| name.text.as_str()),
        };
        let unknown = || error!(SyntaxError, "expected a unit of time, such as DAY").at(unit.span);
        Ok(vec![date, word.and_then(Unit::named).ok_or_else(unknown)?.interval(count, self.since(start))])
    }

    fn date_difference(&mut self) -> Result<Desugared> {
        let first = self.peek();
        let mut arguments = self.separated(&[])?;
        if let (Some(unit), [argument, _, _, ..]) = (Unit::named(first.text), arguments.as_mut_slice())
            && argument.as_name().is_some()
        {
            *argument = Expr::string(unit.name.to_ascii_lowercase(), first.span);
        }
        Ok(("dateDiff", arguments))
    }
}
