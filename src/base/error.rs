//! The one error type.

use std::fmt::{self, Display};
use std::io;

use crate::Code;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Makes an [`Error`] from the name of a [`Code`] and a format string.
#[macro_export]
macro_rules! error {
    ($code:ident, $($message:tt)+) => { $crate::Error::new($crate::Code::$code, format!($($message)+)) };
}

/// Returns early with an [`error!`].
#[macro_export]
macro_rules! bail {
    ($code:ident, $($message:tt)+) => { return Err($crate::error!($code, $($message)+)) };
}

/// A range of bytes in the text of a statement. The default, which is empty, stands for no place.
///
/// All spans compare as equal and hash alike, so that two trees are equal when they say the same thing.
#[derive(Clone, Copy, Debug, Default, Eq)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Self {
        Self { start: self.start, end: last.end }
    }
}

impl PartialEq for Span {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::hash::Hash for Span {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

/// One pointer wide, so that a `Result` stays small on hot paths.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    message: String,
    span: Option<Span>,
    hint: Option<String>,
    io_kind: Option<io::ErrorKind>,
    unknown_name: Option<String>,
    /// The code that another server gave, which need not be one of ours.
    remote_number: Option<i32>,
}

impl Error {
    #[cold]
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let message = message.into();
        let details =
            Details { code, message, span: None, hint: None, io_kind: None, unknown_name: None, remote_number: None };
        Self(Box::new(details))
    }

    /// What another server has failed with. Its code is passed on to the user, and decides nothing here.
    pub fn remote(number: i32, message: impl Into<String>) -> Self {
        let mut error = Self::new(Code::ReceivedErrorFromRemoteIoServer, message);
        error.0.remote_number = Some(number);
        error
    }

    /// A failure of the operating system. `action` reads like "cannot open `a.csv`".
    pub fn io(code: Code, action: impl Display, cause: io::Error) -> Self {
        // An `Error` that was wrapped to pass through `Read` or `Write` is unwrapped and reported as it is.
        let cause = match cause.downcast() {
            Ok(error) => return error,
            Err(cause) => cause,
        };
        let code = match cause.kind() {
            io::ErrorKind::NotFound => Code::FileDoesntExist,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Code::NotEnoughSpace,
            _ => code,
        };
        let mut error = Self::new(code, format!("{action}: {cause}"));
        error.0.io_kind = Some(cause.kind());
        error
    }

    /// Gives the error a place in the statement, unless it has one: the innermost place is the most exact.
    pub fn at(mut self, span: Span) -> Self {
        if span.end > 0 {
            self.0.span.get_or_insert(span);
        }
        self
    }

    /// Forgets a place that lies in some other text, such as the definition of a view.
    pub fn without_span(mut self) -> Self {
        self.0.span = None;
        self
    }

    pub fn with_code(mut self, code: Code) -> Self {
        self.0.code = code;
        self
    }

    /// Adds what was going on, such as "while executing FilterTransform".
    pub fn context(mut self, context: impl Display) -> Self {
        self.0.message = format!("{}: {context}", self.0.message);
        self
    }

    /// Changes a text wherever the message or the hint has it.
    pub fn replacing(mut self, text: &str, other: &str) -> Self {
        self.0.message = self.0.message.replace(text, other);
        self.0.hint = self.0.hint.map(|hint| hint.replace(text, other));
        self
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Says which name was not found, for a caller that may know another place to look.
    pub fn with_unknown_name(mut self, name: impl Into<String>) -> Self {
        self.0.unknown_name = Some(name.into());
        self
    }

    pub fn unknown_name(&self) -> Option<&str> {
        self.0.unknown_name.as_deref()
    }

    /// Hints at the known name that `written` is most likely a misspelling of.
    pub fn suggest(self, written: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let written = written.to_lowercase();
        // One typo for every three characters, up to three. A character is at most four bytes long.
        let allowed = written.chars().count().div_ceil(3).min(3);
        let nearest = known
            .into_iter()
            .filter(|name| name.as_ref().len().abs_diff(written.len()) <= 4 * allowed)
            .map(|name| (strsim::osa_distance(&written, &name.as_ref().to_lowercase()), name.as_ref().to_owned()))
            .min();
        match nearest {
            Some((distance, name)) if distance <= allowed => self.with_hint(format!("did you mean `{name}`?")),
            _ => self,
        }
    }

    pub fn code(&self) -> Code {
        self.0.code
    }

    /// The code as the user is shown it.
    pub fn number(&self) -> i32 {
        self.0.remote_number.unwrap_or(self.code().number().into())
    }

    pub fn is_remote(&self) -> bool {
        self.0.remote_number.is_some()
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn span(&self) -> Option<Span> {
        self.0.span
    }

    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// Whether the reader of our output went away, as `head` does. That is not a failure.
    pub fn is_broken_pipe(&self) -> bool {
        self.0.io_kind == Some(io::ErrorKind::BrokenPipe)
    }
}

/// The first line of a report. The command line adds the caret and the hint.
impl Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Code: {}. {}", self.number(), self.message())?;
        if self.is_remote() { Ok(()) } else { write!(out, " ({})", self.code().name()) }
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    #[test]
    fn suggests_only_near_names() {
        let hint = |written| error!(UnknownFunction, "").suggest(written, ["length", "left"]).hint().map(String::from);
        assert_eq!(hint("lenght").as_deref(), Some("did you mean `length`?"));
        assert_eq!(hint("LEFT").as_deref(), Some("did you mean `left`?"));
        assert_eq!(hint("width"), None);
    }
}
