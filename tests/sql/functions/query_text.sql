-- Literals and lists of them become placeholders, as do names that look generated. Comments are white space.
SELECT normalizeQuery(query), normalizeQueryKeepNames(query) FROM values('query String',
    '  SELECT  a, ''x'' /* why */ FROM t WHERE n IN (1, -2.5e3, 0xff) -- all',
    'SELECT col123, f123(`a b`), t.1.2 FROM logs_2025 LIMIT 10, 20',
    'SELECT $$text$$, .5, 1st, x <= 3',
    'SELECT a, ''unclosed');
--> SELECT a, ? FROM t WHERE n IN (?..) 	SELECT a, ? FROM t WHERE n IN (?..) 
--> SELECT `?`, f123(`?`), t.?.? FROM `?` LIMIT ?..	SELECT col123, f123(`a b`), t.?.? FROM logs_2025 LIMIT ?..
--> SELECT ?.., 1st, x <= ?	SELECT ?.., 1st, x <= ?
--> SELECT a, 	SELECT a, 
SELECT normalizedQueryHash(query), normalizedQueryHashKeepNames(query), normalizedQueryHashUnordered(query)
FROM values('query String', 'SELECT a, x100 FROM t WHERE n <= 1', 'SELECT a,x200 FROM t WHERE n<=''2''', 'SELECT x100, a FROM t WHERE n <= 1', '');
--> 13457178377857381540	11389919608274460398	11496727759046037359
--> 13457178377857381540	10149240808728758450	11496727759046037359
--> 5632554128146850999	747127399404126957	11496727759046037359
--> 2202906307356721367	2202906307356721367	0

-- formatRow writes each row as a whole result, under the names of its arguments.
SELECT formatRow('CSV', number, 'a,b'), formatRowNoNewline('JSONEachRow', number AS n, [NULL, number]) FROM numbers(2);
--> 0,"a,b"\n	{"n":0,"[NULL, number]":[null,0]}
--> 1,"a,b"\n	{"n":1,"[NULL, number]":[null,1]}
SELECT formatRow('TSVWithNames', *), formatRowNoNewline('Values', *) FROM values('id UInt8, tag Nullable(String)', (1, 'a'), (2, NULL));
--> id\ttag\n1\ta\n	(1,\'a\')
--> id\ttag\n2\t\\N\n	(2,NULL)
SELECT formatRowNoNewline('CSV', text), hex(formatRow('RowBinary', text)) FROM values('text String', 'one\ntwo', 'three');
--> "one\ntwo"	076F6E650A74776F
--> "three"	057468726565
SELECT formatRow('Unheard', 1);
--! UNKNOWN_FORMAT at `formatRow('Unheard', 1)`

-- Unlike ClickHouse, which takes the first name for both, two calls may differ only in a name.
SELECT formatRow('JSONEachRow', number AS a), formatRow('JSONEachRow', number AS b) FROM numbers(1);
--> {"a":0}\n	{"b":0}\n

-- What scripts for a server ask.
SELECT errorCodeToName(arrayJoin([0, 241, 100000])), getSettingOrDefault('custom_missing', 'none'), shardNum();
--> OK	none	0
--> MEMORY_LIMIT_EXCEEDED	none	0
--> 	none	0
SELECT isMergeTreePartCoveredBy(part, 'all_2_5_1_7') FROM values('part String', 'all_3_3_0', 'all_2_5_1', 'all_5_6_0', 'all_3_3_0_9', '2025_3_3_0');
--> 1
--> 1
--> 0
--> 0
--> 0
SELECT normalizeQuery('SELECT x''4F'', B''01'', x FROM t');
--> SELECT ?.., x FROM t
