-- Each length takes other branches of a hash, so all up to 1,100 are summed.
SELECT sum(farmHash64(left(text, 256))), sum(farmFingerprint64(text)), sum(metroHash64(text)), sum(wyHash64(text)), sum(cityHash64(sipHash128Reference(text)))
FROM (SELECT left(repeat('The quick brown fox. ', 60), number) AS text FROM numbers(1100));
--> 5824794582769822105	8356768844192270184	5842698090174543568	3892947449222089385	1599769158014063455
SELECT farmHash64(1, 'a', [2.5]), farmFingerprint64(1, 'a', [2.5]), metroHash64(1, 'a', [2.5]), wyHash64(1, 'a', [2.5]);
--> 14223423456137088509	13318407899464376079	15941057784539042281	3531861802174042293

-- Unlike ClickHouse, where it depends on the processor, farmHash64 of a long string is refused.
SELECT farmHash64([repeat('a', 257)]);
--! NOT_IMPLEMENTED at `farmHash64([repeat('a', 257)])`

-- Each row may have a key of its own.
SELECT sipHash64Keyed((intDiv(number, 2), 7::UInt64), 'a', [number]), hex(sipHash128Keyed((number, number), 'a')), hex(sipHash128ReferenceKeyed((1::UInt64, number), 1, 2)) FROM numbers(3);
--> 11930959966818583957	71315E763CCB60893893CDBB5CC3A21F	5D9928858B0352221BF267692DD5D0CC
--> 11122615217271427987	7C849F3F093A60B6CA800E1130E79704	EA21A3CCD11A16FA2F3106CFA8404804
--> 10720216699001089454	50C4EA4E17892EDAC3F821D9CD9456B7	FD4D593E9D997B5A061E030AD6697A87
SELECT sipHash64Keyed((1::UInt64, 2::UInt64), tuple(NULL));
--> 14480900820145544791
SELECT sipHash64Keyed((1, 2), 'a');
--! BAD_ARGUMENTS at `sipHash64Keyed((1, 2), 'a')`

-- The hashes by which other systems spread keys.
SELECT sum(kostikConsistentHash(intHash64(number), 1)), sum(kostikConsistentHash(intHash64(number), 5)), sum(kostikConsistentHash(intHash64(number), 1000)), sum(kostikConsistentHash(intHash64(number), 32768)) FROM numbers(5000);
--> 0	10164	2509509	82246864
SELECT kostikConsistentHash(-5::Int8, 100), kostikConsistentHash(-5::Int32, 30000), jumpConsistentHash(-5::Int8, 100), jumpConsistentHash(toIPv4('192.0.2.1'), 9), javaHash(toIPv6('2001:db8::1'));
--> 71	16447	83	4	-276787475
SELECT javaHashUTF16LE(convertCharset('größer', 'utf-8', 'utf-16le')), javaHashUTF16LE(unhex('FFFE6100'));
--> -1233337215	97
SELECT javaHashUTF16LE('odd');
--! BAD_ARGUMENTS at `javaHashUTF16LE('odd')`

-- Similar texts have similar hashes. A text that is shorter than a shingle is one as a whole.
CREATE TABLE texts ENGINE = Memory AS SELECT arrayJoin(['', 'ab', 'äöü', 'Grüße aus Köln', 'Their quick brown foxes jump over these lazy dogs, again and AGAIN']) AS text;
SELECT ngramSimHash(text), ngramSimHashCaseInsensitive(text, 5), ngramSimHashUTF8(text), wordShingleSimHash(text), wordShingleSimHashCaseInsensitiveUTF8(text, 1) FROM texts;
--> 18446744073709551615	18446744073709551615	18446744073709551615	0	0
--> 492689097	492689097	492689097	0	0
--> 195577360	138973574	0	2216381311	2839652987
--> 3423006694	2194504907	3632450375	3050532381	44843136
--> 1547648646	3392286978	1547648918	760681790	3394397254
SELECT ngramMinHash(text), ngramMinHashCaseInsensitiveUTF8(text, 2, 3), wordShingleMinHash(text, 2) FROM texts;
--> (10693559443859979498,10693559443859979498)	(10693559443859979498,10693559443859979498)	(0,0)
--> (16416356667897345160,16416356667897345160)	(0,0)	(0,0)
--> (10866719935958904780,3895991831906729477)	(7349535666222608522,7349535666222608522)	(15553343794210456209,15553343794210456209)
--> (18418366350101299618,7676453779950572667)	(855726268093696086,7477945090148244057)	(7532498181361130850,7532498181361130850)
--> (2997161146891112574,16061037376657528523)	(10747472876039067266,16389517379479570754)	(5169033455061503507,8439516866587580556)
SELECT toValidUTF8(toString(ngramMinHashArg(text, 2, 2))), ngramMinHashArgUTF8(text, 3, 1), wordShingleMinHashArgCaseInsensitive(text, 2, 2) FROM texts;
--> ((\'\',\'\'),(\'\',\'\'))	((''),(''))	(('',''),('',''))
--> ((\'ab\',\'\'),(\'ab\',\'\'))	(('ab'),('ab'))	(('',''),('',''))
--> ((\'�\',\'�\'),(\'ö\',\'ü\'))	((''),(''))	(('äöü',''),('äöü',''))
--> ((\'r�\',\'Gr\'),(\'ß\',\'e \'))	(('us '),(' Kö'))	(('Grüße aus Köln',''),('Grüße aus Köln',''))
--> ((\'wn\',\'zy\'),(\'ui\',\'do\'))	((' ju'),('own'))	(('brown foxes','dogs, again'),('jump over','these lazy'))
SELECT ngramSimHash('a', 26);
--! ARGUMENT_OUT_OF_BOUND at `ngramSimHash('a', 26)`

-- Sparse grams, within bounds on their length.
SELECT length(sparseGrams(text)), sparseGramsUTF8(leftUTF8(text, 12), 4, 6), arraySum(sparseGramsHashes(text)), arraySum(sparseGramsHashesUTF8(text, 9)), sparseGrams(text, 3, 100, 20) FROM texts;
--> 0	[]	0	0	[]
--> 0	[]	0	0	[]
--> 5	[]	12975696748	0	[]
--> 28	['Grüß','rüße','üße ','rüße ','ße a','e au',' aus','aus ','us K','aus K',' aus K','s Kö']	53465872719	16881086859	[]
--> 123	['Thei','heir','eir ','ir q','eir q','r qu','eir qu',' qui','quic','uick','ick ','uick ','quick ']	281813847417	241762341379	['ir quick brown foxes','eir quick brown foxes','azy dogs, again and ','azy dogs, again and A','ese lazy dogs, again and A','eir quick brown foxes jump over these lazy dogs, again and A']
SELECT sparseGrams('aaaaaa'), sparseGrams('abababab');
--> ['aaa','aaa','aaa','aaa']	['aba','bab','aba','baba','bab','aba','baba','bab']
SELECT sparseGrams('abc', 2);
--! BAD_ARGUMENTS at `sparseGrams('abc', 2)`
SELECT tokens('Grüße aus', 'sparseGrams'), tokens('Grüße aus', 'sparseGrams', 4, 5), tokens('Grüße aus', 'sparseGrams(3, 9, 4)'), hasAllTokens('Grüße aus', 'üße', 'sparseGrams');
--> ['Grü','rüß','üße','ße ','üße ','rüße ','e a','rüße a',' au','aus']	['Grüß','rüße','üße ','rüße ','ße a','e au',' aus']	['üße ','rüße ','rüße a']	1
