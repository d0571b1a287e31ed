-- Pairs are found among noise. A value may be quoted or empty, and may hold the character that ends a key.
SELECT extractKeyValuePairs('started pid:7, cmd:"ls -l";at:12:30 note: "the key":x');
--> {'pid':'7','cmd':'ls -l','at':'12:30','note':'','the key':'x'}
SELECT extractKeyValuePairs('a=1|b=''x|y''', '=', '|', ''''), str_to_map('a:1'), mapFromString('');
--> {'a':'1','b':'x|y'}	{'a':'1'}	{}
SELECT extractKeyValuePairs(line, '=')['n'] FROM values('line String', 'n=1 m=2', 'm=3', 'x n="4"tail n=5');
--> 1
-->
--> 4

-- A quote within a word begins a quoted text, is an ordinary character, or drops the pair.
SELECT extractKeyValuePairs(text), extractKeyValuePairs(text, ':', ' ', '"', 'accept'), extractKeyValuePairs(text, ':', ' ', '"', 'invalid')
FROM values('text String', 'size:3"disk" a:b', 'un"closed:1 a:b');
--> {'size':'disk','a':'b'}	{'size':'3"disk"','a':'b'}	{'a':'b'}
--> {}	{'un"closed':'1','a':'b'}	{'closed':'1','a':'b'}

-- Escapes are decoded only on request, and a broken one ends its value.
SELECT extractKeyValuePairs(text), extractKeyValuePairsWithEscaping(text) FROM values('text String', 'a:"x\\"y" b\\x41:1\\t2', 'a:b\\x4');
--> {'a':'x\\','b\\x41':'1\\t2'}	{'a':'x"y','bA':'1\t2'}
--> {'a':'b\\x4'}	{'a':'b'}

-- A character has one meaning, and a row a limited number of pairs.
SELECT extractKeyValuePairs('a:b', ':', ':');
--! BAD_ARGUMENTS at `extractKeyValuePairs('a:b', ':', ':')`
SELECT extractKeyValuePairs('a:b', '::');
--! BAD_ARGUMENTS at `extractKeyValuePairs('a:b', '::')`
SELECT extractKeyValuePairs('a:b c:d') SETTINGS extract_key_value_pairs_max_pairs_per_row = 1;
--! LIMIT_EXCEEDED at `extractKeyValuePairs('a:b c:d')`
