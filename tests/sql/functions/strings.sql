-- Plain functions count bytes, and those named UTF8 count code points.
SELECT length('naïve'), lengthUTF8('naïve'), length(''), length(toFixedString('a', 4));
--> 6	5	0	4
SELECT upper('naïve'), upperUTF8('naïve'), lower('ÉA'), lowerUTF8('ÉA');
--> NAïVE	NAÏVE	Éa	éa
SELECT hex(reverse('é')), reverseUTF8('añb'), reverse('');
--> A9C3	bña	
SELECT empty(''), empty(' '), notEmpty('\0'), empty(toFixedString('', 2));
--> 1	0	1	1
SELECT initcap('o\'neil mc-DONALD 3rd'), initcapUTF8('élan vital'), toTypeName(initcap(toFixedString('ab', 2)));
--> O\'Neil Mc-Donald 3rd	Élan Vital	FixedString(2)
SELECT isValidUTF8('é'), isValidUTF8('\xc3'), toValidUTF8('a\xff\xfeb'), isValidASCII('~');
--> 1	0	a�b	1
SELECT ascii('A'), ascii(''), char(72, 105, 256 + 33);
--> 65	0	Hi!
SELECT length(normalizeUTF8NFD('é')), normalizeUTF8NFC('e\xcc\x81') = 'é', normalizeUTF8NFKC('ﬁ');
--> 3	1	fi

-- Positions count from 1, and negative ones from the end.
SELECT substring('harbour', 2, 3), substring('harbour', -3), substring('harbour', 2, -2), substring('harbour', -3, 2);
--> arb	our	arbo	ou
SELECT substring('harbour', 0), substring('harbour', 99), substring('harbour', 3, 0), substring('harbour', 6, 99);
--> 			ur
SELECT substring('harbour', number + 1, number) FROM numbers(4);
-->
--> a
--> rb
--> bou
SELECT substringUTF8('año nuevo', 2, 2), substringUTF8('año', -2), SUBSTRING('harbour' FROM 4 FOR 2);
--> ño	ño	bo
SELECT left('harbour', 3), left('harbour', -3), right('harbour', 3), right('harbour', -3), left('ab', 9), right('ab', 0);
--> har	harb	our	bour	ab	
SELECT leftUTF8('ñandú', 2), rightUTF8('ñandú', 2);
--> ña	dú
SELECT substringIndex('a.b.c', '.', 2), substringIndex('a.b.c', '.', -1), substringIndex('a.b.c', '.', 9), substringIndex('a.b.c', '.', 0);
--> a.b	c	a.b.c	
SELECT overlay('harbour', 'XY', 2), overlay('harbour', 'XY', 2, 0), overlay('harbour', '', -2, 5), overlayUTF8('ñandú', 'u', 5);
--> hXYbour	hXYarbour	harbo	ñandu
SELECT firstLine('one\r\ntwo'), firstLine('\nx'), basename('/a/b.txt'), basename('c:\\d\\e'), basename('/a/');
--> one		b.txt	e	

-- Padding repeats its text, and cuts a string that is too long.
SELECT leftPad('7', 3, '0'), rightPad('ab', 5, 'xy'), leftPad('abcdef', 3), leftPad('a', 0, 'x');
--> 007	abxyx	abc	
SELECT leftPadUTF8('ñ', 3, 'é'), rightPadUTF8('ñandú', 2);
--> ééñ	ña
SELECT concat('[', leftPad('a', number), ']') FROM numbers(3);
--> []
--> [a]
--> [ a]
SELECT repeat('ab', 3), repeat('ab', 0), repeat('ab', -1), concat('[', space(2), ']');
--> ababab			[  ]

-- Trimming takes only spaces, unless it is told which bytes.
SELECT concat('[', trimBoth('  a b\t '), ']'), concat('[', trimLeft('  a '), ']'), concat('[', trimRight('  a '), ']');
--> [a b\t]	[a ]	[  a]
SELECT trim(BOTH 'xy' FROM 'yxaxbyx'), trim(LEADING '0' FROM '00100'), trim(TRAILING '0' FROM '000');
--> axb	100	
SELECT appendTrailingCharIfAbsent('a', '/'), appendTrailingCharIfAbsent('a/', '/'), appendTrailingCharIfAbsent('', '/');
--> a/	a/	

-- Joining takes the text of any value, and NULL makes all of it NULL.
SELECT concat('n=', 1.5, ' ', toDate('2031-05-06'), ' ', ['a'], ' ', true);
--> n=1.5 2031-05-06 [\'a\'] true
SELECT 'a' || nullIf(toString(number), '0') FROM numbers(2);
--> \N
--> a1
SELECT concatWithSeparator('-', 'a', '', 'b'), concatWithSeparator('-'), concat_ws(', ', 1, 2);
--> a--b		1, 2
SELECT arrayStringConcat(['a', NULL, 'b'], '/'), arrayStringConcat([1, 2]), arrayStringConcat([], 'x');
--> a/b	12	
SELECT format('{} of {}', 1, 'two'), format('{1}{0}{1}', 'a', 'b'), format('{{{}}}', 'x');
--> 1 of two	bab	{x}
SELECT format('{} {}', 'one');
--! BAD_ARGUMENTS at `format('{} {}', 'one')`
SELECT printf('%05d|%-4s|%.2f|%x|%%', 42, 'ab', 3.14159, 255);
--> 00042|ab  |3.14|ff|%

-- Searching gives the position from 1, or 0. Everything holds the empty string.
SELECT position('banana', 'na'), position('banana', 'na', 4), position('banana', 'x'), position('banana', ''), position('', '');
--> 3	5	0	1	1
SELECT position('añoño', 'o'), positionUTF8('añoño', 'o'), positionCaseInsensitive('Banana', 'bAN'), positionCaseInsensitiveUTF8('aÑo', 'ñ');
--> 4	3	1	2
SELECT locate('na', 'banana'), POSITION('na' IN 'banana'), instr('banana', 'NA');
--> 3	3	3
SELECT position('banana', arrayJoin(['b', 'ana', 'bananas']));
--> 1
--> 2
--> 0
SELECT countSubstrings('aaaa', 'aa'), countSubstrings('abc', ''), countSubstringsCaseInsensitive('aAa', 'a'), countSubstrings('abab', 'ab', 2);
--> 2	0	3	1
SELECT startsWith('harbour', 'har'), startsWith('ha', 'har'), endsWith('harbour', 'our'), endsWith('a', '');
--> 1	0	1	1
SELECT hasSubsequence('harbour', 'hbr'), hasSubsequence('harbour', 'rh'), hasSubsequenceCaseInsensitive('harbour', 'HB');
--> 1	0	1
SELECT hasToken('red,green blue', 'green'), hasToken('evergreen', 'green'), hasTokenCaseInsensitive('Green', 'gREEN');
--> 1	0	1
SELECT hasToken('a b', 'a b');
--! BAD_ARGUMENTS at `hasToken('a b', 'a b')`
SELECT hasAnyTokens(nullIf(toString(number), '0'), '1 5'), hasAllTokens(nullIf(toString(number), '0'), '1') FROM numbers(3);
--> \N	\N
--> 1	1
--> 0	0
SELECT multiSearchAny('harbour', ['x', 'bo']), multiSearchFirstIndex('harbour', ['x', 'our', 'har']), multiSearchFirstPosition('harbour', ['our', 'rb']);
--> 1	2	3
SELECT multiSearchAllPositions('harbour', ['r', 'x', 'h']), multiSearchAnyCaseInsensitive('harbour', ['HAR']);
--> [3,0,1]	1
SELECT multiSearchAny('', ['']), multiSearchFirstIndex('a', ['']);
--> 0	1

-- In LIKE, `_` is one character and `%` any run, line ends included.
SELECT 'año' LIKE 'a_o', 'año' LIKE 'a__o', 'a\nb' LIKE 'a%b', 'a\nb' LIKE 'a_b', '' LIKE '%', '' LIKE '_';
--> 1	0	1	1	1	0
SELECT '50%' LIKE '50\\%', '50x' LIKE '50\\%', 'a_b' LIKE 'a\\_b', 'a.b' LIKE 'a.b', 'axb' LIKE 'a.b';
--> 1	0	1	1	0
SELECT 'Ünder' ILIKE 'üN%', 'abc' NOT LIKE '%b%', 'abc' NOT ILIKE 'A%';
--> 1	0	0
SELECT 'abcabc' LIKE arrayJoin(['%bc', 'abc', '%ca%', 'a%b%c', '%c%c%c%']);
--> 1
--> 0
--> 1
--> 1
--> 0
SELECT 'a' LIKE 'a\\';
--! CANNOT_PARSE_ESCAPE_SEQUENCE at `'a' LIKE 'a\\'`

-- A regular expression matches anywhere, and its dot takes a line end.
SELECT match('harbour', 'rb.u'), match('harbour', '^rb'), match('a\nb', 'a.b'), match('AB', '(?i)ab'), 'x' REGEXP '';
--> 1	0	1	1	1
SELECT match('a', '(');
--! CANNOT_COMPILE_REGEXP at `match('a', '(')`
SELECT extract('id=42;', '\\d+'), extract('id=42;', '(\\w+)='), extract('id', '\\d+'), extract('b', '(a)?b');
--> 42	id		
SELECT extractAll('a1b22c333', '\\d+'), extractAll('k=1,j=2', '(\\w)='), extractAll('', 'a');
--> ['1','22','333']	['k','j']	[]
SELECT extractGroups('k=1', '(\\w)=(\\d)'), extractGroups('none', '(\\w)=(\\d)');
--> ['k','1']	[]
SELECT extractAllGroupsHorizontal('k=1,j=2', '(\\w)=(\\d)'), extractAllGroupsVertical('k=1,j=2', '(\\w)=(\\d)');
--> [['k','j'],['1','2']]	[['k','1'],['j','2']]
SELECT regexpExtract('10-20', '(\\d+)-(\\d+)', 2), regexpExtract('10-20', '(\\d+)-(\\d+)', 0), countMatches('a1b22', '\\d');
--> 20	10-20	3
SELECT regexpQuoteMeta('a.b*(c)'), multiMatchAny('harbour', ['^x', 'r$']);
--> a\\.b\\*\\(c\\)	1
SELECT multiMatchAny(nullIf(toString(number), '0'), ['1']) FROM numbers(3);
--> \N
--> 1
--> 0

-- Unlike ClickHouse, which stops at the first empty match and so loses the rest.
SELECT extractAll('a-aa', 'a*');
--> ['a','aa']

-- Replacing goes from the left and never looks at what it wrote.
SELECT replaceAll('aaa', 'aa', 'a'), replaceOne('aaa', 'a', 'bb'), replaceAll('abc', '', 'x'), replaceAll('abc', 'b', '');
--> aa	bbaa	abc	ac
SELECT replaceRegexpAll('2031-05-06', '(\\d+)-(\\d+)-(\\d+)', '\\3/\\2/\\1'), replaceRegexpOne('aaa', 'a', '<\\0>');
--> 06/05/2031	<a>aa
SELECT replaceRegexpAll('abc', '^', '>'), replaceRegexpAll('a  b   c', ' +', ' '), replaceRegexpAll('ab', '$', '!');
--> >abc	a b c	ab!
SELECT replaceAll('a-b', '-', toString(number)) FROM numbers(2);
--> a0b
--> a1b
SELECT replaceRegexpAll('a', 'a', '\\1');
--! BAD_ARGUMENTS at `replaceRegexpAll('a', 'a', '\\1')`
SELECT translate('harbour', 'ar', 'AR'), translate('harbour', 'aru', 'A'), translateUTF8('año', 'ñ', 'n');
--> hARbouR	hAbo	ano

-- Splitting at a separator keeps empty pieces, and splitting into words does not.
SELECT splitByChar(',', 'a,,b,'), splitByChar(',', ''), splitByChar(',', 'a,b,c', 2);
--> ['a','','b','']	['']	['a','b']
SELECT splitByString('--', 'a--b---c'), splitByString('', 'abc'), splitByRegexp('\\d+', 'a1b22');
--> ['a','b','-c']	['a','b','c']	['a','b','']
SELECT splitByWhitespace(' a \t b\n'), splitByNonAlpha('a1, b-c'), alphaTokens('a1bc 2d'), tokens('it\'s 2 o_k');
--> ['a','b']	['a1','b','c']	['a','bc','d']	['it','s','2','o','k']
SELECT splitByChar('ab', 'x');
--! BAD_ARGUMENTS at `splitByChar('ab', 'x')`
SELECT ngrams('añob', 2), ngrams('a', 2);
--> ['añ','ño','ob']	[]

-- Unlike ClickHouse, which splits whatever lies under a NULL.
SELECT splitByChar(',', nullIf(toString(number), '0')) FROM numbers(2);
--> []
--> ['1']

-- Distances between strings.
SELECT editDistance('kitten', 'sitting'), editDistance('', 'ab'), editDistanceUTF8('año', 'ano'), damerauLevenshteinDistance('ab', 'ba');
--> 3	2	1	1
SELECT byteHammingDistance('abc', 'axcde'), round(jaroSimilarity('martha', 'marhta'), 4), round(jaroWinklerSimilarity('martha', 'marhta'), 4);
--> 3	0.9444	0.9611
SELECT stringJaccardIndex('abc', 'bcd'), soundex('Tymczak'), soundex('');
--> 0.5	T522	0000
SELECT jaroSimilarity('', ''), jaroWinklerSimilarity('', ''), jaroSimilarity('a', '');
--> 0	0	0
SELECT initcapUTF8('ß éa'), extractAllGroupsVertical('--', '(\\w*)');
--> ß Éa	[[''],['']]
SELECT round(jaroSimilarity('abcxyz', 'bcaxyz'), 6), round(jaroWinklerSimilarity('dixon', 'dicksonx'), 6);
--> 0.916667	0.813333

-- A character is not cut in two.
SELECT startsWithUTF8('éa', materialize('\xC3')), startsWithUTF8('éa', materialize('é')), endsWithCaseInsensitiveUTF8('aÉ', '\xA9');
--> 0	1	0
SELECT bitHammingDistance('a', 'ab'), printf('%a %A %a', 3., -0.1, 1.), JSON_VALUE('{"a1": 5}', '$[a1]');
--> 3	0x1.8p+1 -0X1.999999999999AP-4 0x1p+0	5
