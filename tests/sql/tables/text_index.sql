-- The functions that search for tokens cut a column as its text index does.
CREATE TABLE notes (id UInt8, text String, tag String, INDEX grams text TYPE text(tokenizer = ngrams(3)), INDEX whole tag TYPE text(tokenizer = 'array')) ENGINE = MergeTree ORDER BY id;
INSERT INTO notes VALUES (1, 'granular', 'a b'), (2, 'ran', 'a');
SELECT groupArray(id) FROM notes WHERE hasAllTokens(text, 'ran');
--> [1,2]
SELECT groupArray(id) FROM notes WHERE hasAnyTokens(tag, ['a']);
--> [2]
SELECT id, hasAllTokens(text, 'ran') FROM notes ORDER BY id;
--> 1	1
--> 2	1
SELECT groupArray(id) FROM (SELECT id, text AS t FROM notes) WHERE hasAllTokens(t, 'ran');
--> [1,2]
SELECT id, hasAllTokens(t, 'ran') FROM (SELECT id, text AS t FROM notes) ORDER BY id;
--> 1	1
--> 2	1
SELECT groupArray(id) FROM notes WHERE hasPhrase(text, 'ranu');
--> [1]
SELECT groupArray(id) FROM notes WHERE hasToken(text, 'ran');
--> [2]
SELECT groupArray(id) FROM notes WHERE hasToken(tag, 'a');
--> [1,2]
SELECT groupArray(id) FROM notes WHERE hasAllTokens(lower(text), 'ran');
--> [2]
