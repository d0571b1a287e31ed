//! The connection of a session to its server. If it is lost, the next statement makes another.

use base::Result;
use column::Scalar;
use pipeline::Progress;
use protocol::{Connection, Endpoint, Query};
use text::ToText;

use super::{Answer, is_about_spelling};

pub struct Upstream {
    endpoint: Endpoint,
    /// What the flags and SET have said, which a new connection must be told too.
    settings: Vec<(String, String)>,
    connection: Option<Connection>,
}

impl Upstream {
    pub(super) fn new(endpoint: Endpoint, settings: Vec<(String, String)>) -> Self {
        Self { endpoint, settings, connection: None }
    }

    pub(super) fn connection(&mut self) -> Result<&mut Connection> {
        self.connection.take_if(|connection| !connection.is_usable());
        if let Some(connection) = self.connection.take() {
            return Ok(self.connection.insert(connection));
        }
        let mut connection = Connection::open(&self.endpoint)?;
        if !connection.takes_settings() {
            // Such a server is old, and refuses the names of the formats' settings that it does not know.
            for (name, value) in self.settings.iter().filter(|(name, _)| !is_about_spelling(name)) {
                let value = if value.parse::<f64>().is_ok() { value.clone() } else { syntax::quote_string(value) };
                connection.execute(&format!("SET {} = {value}", syntax::backquote(name)))?;
            }
        }
        Ok(self.connection.insert(connection))
    }

    pub(super) fn remember_database(&mut self, name: &str) {
        self.endpoint.database = name.into();
    }

    /// `None` stands for the default.
    pub(super) fn remember_setting(&mut self, name: &str, value: Option<String>) {
        self.settings.retain(|(known, _)| known != name);
        self.settings.extend(value.map(|value| (name.into(), value)));
    }

    /// Sends a query, for `follow` to read the answer. If that stops before the end, the query is cancelled.
    pub(super) fn run<T>(&mut self, mut query: Query, follow: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        let settings = self.settings.clone();
        let connection = self.connection()?;
        if connection.takes_settings() {
            query.settings = settings;
        }
        let outcome = connection.send_query(&query).and_then(|()| follow(connection));
        connection.cancel();
        outcome
    }

    /// See [`Session::ask`](crate::Session::ask).
    pub fn first_column(&mut self, sql: &str) -> Result<Vec<String>> {
        self.run(Query::of(sql), |connection| {
            let progress = Progress::new();
            let mut answer = Answer::new(connection, &progress);
            let mut texts = Vec::new();
            while let Some(block) = answer.next_block()? {
                let text =
                    |row| Scalar::new(block.chunk.columns[0].value(row), block.header[0].data_type.clone()).to_text();
                texts.extend((0..block.chunk.rows).map(text));
            }
            Ok(texts)
        })
    }
}
