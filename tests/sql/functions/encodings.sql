-- An integer is spelled from its highest byte that is not zero, and anything else as it lies in memory.
SELECT hex(0), hex(256), hex(-1), hex(toInt16(-1)), hex('é'), hex(1.), hex(toDate('1970-01-02'));
--> 00	0100	FF	FFFF	C3A9	000000000000F03F	01
SELECT bin(5), bin('a'), unbin('1100001'), unhex('4a4B'), hex(unhex('F'));
--> 00000101	01100001	a	JK	0F
SELECT hex(toUUID('00112233-4455-6677-8899-aabbccddeeff')), hex(toIPv4('192.0.2.1'));
--> 00112233445566778899AABBCCDDEEFF	C0000201
SELECT conv('255', 10, 16), conv('zz', 36, 10), conv('101', 2, 10);
--> FF	1295	5
SELECT reinterpretAsUInt16('ab'), reinterpretAsString(25185), reinterpretAsInt8(255), reinterpretAsFloat32(1065353216), reinterpretAsUInt32('a');
--> 25185	ab	-1	1	97

-- Text that is not in a base fails, but in the forms that try.
SELECT base64Encode('a'), base64Encode('ab'), base64Encode('abc'), base64Decode('w6k='), base64Encode('');
--> YQ==	YWI=	YWJj	é	
SELECT base64URLEncode('\xfb\xff'), hex(base64URLDecode('-_8'));
--> -_8	FBFF
SELECT base32Encode('hi'), base32Decode('NBUQ===='), base58Encode('\0hi'), base58Decode('8wr');
--> NBUQ====	hi	18wr	hi
SELECT base64Decode('!!');
--! INCORRECT_DATA at `base64Decode('!!')`
SELECT tryBase64Decode('!!'), tryBase58Decode('0'), tryBase32Decode('1');
--> 		

-- Digests are those of their standards.
SELECT hex(MD5('granula'));
--> A8E8E64594667E03E933344811F40A49
SELECT hex(SHA1('granula'));
--> 61450B19836084F1A82F3451B74C83D8EC485A05
SELECT hex(SHA256(''));
--> E3B0C44298FC1C149AFBF4C8996FB92427AE41E4649B934CA495991B7852B855
SELECT CRC32('granula'), CRC32IEEE('granula'), CRC64('granula');
--> 1274740940	3600277426	2274520695421151978

-- Quick hashes are ClickHouse's bit for bit, since people sample and shard by them.
SELECT cityHash64(''), cityHash64('a string of more than sixteen bytes'), cityHash64(toUInt8(7)), cityHash64(7.);
--> 11160318154034397263	16715560978348029911	13365811232860260488	14603903762690913463
SELECT sipHash64('x', 1), sipHash64(('x', 1)), hex(sipHash128('x', 1));
--> 715159100913194581	715159100913194581	A417C1D75D1345D7E19261E9B8790DDF
SELECT xxHash32('granula'), xxHash64('granula'), xxh3('granula');
--> 3188874939	5707033103452945435	10955559327015600852
SELECT murmurHash2_32('granula'), murmurHash2_64('granula'), murmurHash3_32('granula'), murmurHash3_64('granula');
--> 2201383732	13956719498089722376	1348434716	4246277979584106897
SELECT cityHash64([1, 2]), cityHash64([[1], [2]]), cityHash64(map('k', 1)), cityHash64(emptyArrayString());
--> 5171949009262398126	11255041370778989587	9679968790200481229	4761183170873013810
SELECT sipHash64(toDate('2031-05-06')), sipHash64(toDecimal64('1.5', 2)), sipHash64(toUUID('00112233-4455-6677-8899-aabbccddeeff'));
--> 12837922638250596901	928100110523606381	3170103634555911832
SELECT intHash32(number), intHash64(number), jumpConsistentHash(number + 100, 7) FROM numbers(2);
--> 4249604106	4761183170873013810	4
--> 1343103100	10577349846663553072	3
SELECT hiveHash(toUInt32(7)), hiveHash(1.5), hiveHash(toDate(3)), hiveHash(toInt128(1)), hiveHash(toIPv4('1.2.3.4')), hiveHash(toDecimal32(1, 1));
--> 208537	2147483463	93	1636949471	122110	297910
SELECT javaHash('granula'), hiveHash('granula'), halfMD5('granula');
--> 280296274	280296274	12171231179485642243

-- A NULL argument makes a hash NULL. Inside a value it has a hash of its own, and other elements hash as they always do.
SELECT cityHash64('a', nullIf(number, 0)) FROM numbers(2);
--> \N
--> 11051256024482834174
SELECT sipHash64([toNullable(3)]) = sipHash64([3]), cityHash64((toNullable('a'), 1)) = cityHash64('a', 1);
--> 1	1
SELECT cityHash64((nullIf(number, 0), 'a')), sipHash64('a', [nullIf(number, 0)]) FROM numbers(2);
--> 6206526592849077024	14147803296167660363
--> 3281168119317583073	2252234092062707760
SELECT murmurHash3_32([NULL, 1]), xxHash32((1, nullIf(1, 1))), hex(sipHash128([NULL, 'a']));
--> 4223888305	3526623213	3A7E5D8C5B52720FD72DCD32475B6C2E
SELECT xxHash64Spark(nullIf(toString(number), '0')) FROM numbers(2);
--> 42
--> -928762887014768240
SELECT sipHash64('a', ()) = sipHash64('a'), sipHash64((), ()) = sipHash64(());
--> 1	1

-- The parts of a URL. What is not there is empty.
SELECT protocol(u), domain(u), port(u), path(u), queryString(u), fragment(u) FROM (SELECT 'https://www.example.org:8443/a/b?k=1&j=2#end' AS u);
--> https	www.example.org	8443	/a/b	k=1&j=2	end
SELECT protocol(u), domain(u), port(u), path(u), queryString(u), fragment(u) FROM (SELECT 'example.org' AS u);
--> 	example.org	0			
SELECT domainWithoutWWW('http://www.example.org/'), topLevelDomain('http://www.example.org/'), firstSignificantSubdomain('http://a.example.co.uk/');
--> example.org	org	example
SELECT cutToFirstSignificantSubdomain('http://a.b.example.com/x'), netloc('ftp://me:pw@example.org:21/x'), pathFull('http://example.org/a?b#c');
--> example.com	me:pw@example.org:21	/a?b#c
SELECT cutQueryString('/a?b=1#c'), cutFragment('/a?b=1#c'), cutQueryStringAndFragment('/a?b=1#c'), cutWWW('http://www.example.org');
--> /a#c	/a?b=1	/a	http://example.org
SELECT URLHierarchy('http://example.org/a/b?c'), URLPathHierarchy('http://example.org/a/b');
--> ['http://example.org/','http://example.org/a/','http://example.org/a/b?','http://example.org/a/b?c']	['/a/','/a/b']
SELECT extractURLParameter('/?ab=1&b=2&b=3', 'b'), extractURLParameter('/?a=1', 'z'), cutURLParameter('/?a=1&b=2&c=3', 'b');
--> 2		/?a=1&c=3

-- A fragment with no value is no parameter.
SELECT extractURLParameters('/?k=1&flag&j=2#end'), extractURLParameterNames('/?k=1&flag&j=2#end');
--> ['k=1','flag','j=2']	['k','flag','j']
SELECT extractURLParameters('/page#end'), extractURLParameters('/page#k=1');
--> []	['k=1']
SELECT encodeURLComponent('a b&é'), decodeURLComponent('a%20b+%zz%C3%A9'), decodeURLFormComponent('a+b');
--> a%20b%26%C3%A9	a b+%zzé	a b

-- Markup.
SELECT encodeXMLComponent('<a b="c">&'), decodeXMLComponent('&lt;&#65;&#x42;&nope;'), decodeHTMLComponent('&copy; &amp;');
--> &lt;a b=&quot;c&quot;&gt;&amp;	<AB&nope;	© &
SELECT extractTextFromHTML('<h1>One</h1>\n <!-- no --> two<style>p {}</style>three');
--> One two three
SELECT extractTextFromHTML('a <![CDATA[ <b> ]]> c<script><![CDATA[</script>]]>d</script>');
--> a <b> c

-- Addresses.
SELECT isIPv4String('192.0.2.1'), isIPv4String('192.0.2'), isIPv4String('192.0.2.256');
--> 1	0	0
SELECT toIPv4('010.0.0.1'), toIPv4OrNull('::1'), toIPv6OrNull('1::2::3'), IPv4StringToNumOrDefault('x');
--> 10.0.0.1	\N	\N	0
SELECT IPv4StringToNum('192.0.2.1'), IPv4NumToString(3221225985), IPv4NumToStringClassC(3221225985);
--> 3221225985	192.0.2.1	192.0.2.xxx
SELECT toIPv6('2001:0DB8:0:0:0:0:0:1'), toIPv6('192.0.2.1'), toIPv6('1:0:0:2:0:0:0:3'), toIPv4(toIPv6('::ffff:192.0.2.1'));
--> 2001:db8::1	::ffff:192.0.2.1	1:0:0:2::3	192.0.2.1
SELECT IPv4CIDRToRange(toIPv4('192.0.2.77'), 26), IPv6CIDRToRange(toIPv6('2001:db8::1'), 112);
--> ('192.0.2.64','192.0.2.127')	('2001:db8::','2001:db8::ffff')
SELECT isIPAddressInRange('192.0.2.77', '192.0.2.64/26'), isIPAddressInRange('192.0.2.7', '192.0.2.64/26'), isIPAddressInRange('::1', '0.0.0.0/0');
--> 1	0	0
SELECT MACNumToString(1108152157446), MACStringToNum('01:02:03:04:05:06'), MACStringToOUI('01:02:03:04:05:06');
--> 01:02:03:04:05:06	1108152157446	66051

-- Identifiers.
SELECT hex(UUIDStringToNum('00112233-4455-6677-8899-aabbccddeeff')), hex(UUIDStringToNum('00112233445566778899aabbccddeeff'));
--> 00112233445566778899AABBCCDDEEFF	00000000000000000000000000000000
SELECT UUIDNumToString(toFixedString('0123456789abcdef', 16)), UUIDv7ToDateTime(toUUID('01900000-0000-7000-8000-000000000000'), 'UTC');
--> 30313233-3435-3637-3839-616263646566	2024-06-10 02:35:18.400
SELECT mortonDecode(3, mortonEncode(5, 6, 7)), hilbertDecode(2, hilbertEncode(9, 4));
--> (5,6,7)	(9,4)

-- Brackets hold a host only if it is an IPv6 address.
SELECT domainRFC('http://[2001:db8::1]:80/'), domainRFC('http://[2001db8]:80/'), portRFC('http://[2001:db8::1]:80/');
--> 2001:db8::1		80
SELECT domain('http://[2001:db8::1]:80/'), domainRFC('http://me:pw@example.org/');
--> 	example.org
SELECT domainRFC('http://[2001:db8::1'), domainRFC('http://[2001:db8::1/x]');
--> 	
