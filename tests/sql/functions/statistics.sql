CREATE TABLE readings (site String, minute UInt32, level Float64, flow Nullable(Int32), alarm UInt8) ENGINE = Memory;
INSERT INTO readings VALUES ('east', 1, 2.5, 10, 0), ('east', 2, 4, NULL, 0), ('east', 4, 1, 30, 1), ('east', 7, 8.5, 20, 1), ('west', 1, 3, -5, 0), ('west', 3, 3, 5, 1), ('west', 5, 6, 15, 0), ('north', 9, 7, NULL, 1);

-- Each group has a state of its own. One has a single row, whose flow is NULL.
SELECT site, count(flow), sum(flow), avg(flow), min(flow), max(flow) FROM readings GROUP BY site ORDER BY site;
--> east	3	60	20	10	30
--> north	0	\N	\N	\N	\N
--> west	3	15	5	-5	15
SELECT site, any(flow), anyLast(flow), argMin(flow, level), argMax(minute, flow) FROM readings GROUP BY site ORDER BY site;
--> east	10	20	30	4
--> north	\N	\N	\N	\N
--> west	-5	15	-5	5
SELECT site, varPop(level), varSamp(level), round(stddevPop(flow), 6) FROM readings GROUP BY site ORDER BY site;
--> east	7.875	10.5	8.164966
--> north	0	nan	\N
--> west	2	3	8.164966
SELECT site, round(varPopStable(level), 6), round(stddevSampStable(level), 6) FROM readings GROUP BY site ORDER BY site;
--> east	7.875	3.24037
--> north	0	inf
--> west	2	1.732051
SELECT site, round(skewPop(level), 6), round(kurtSamp(level), 6) FROM readings GROUP BY site ORDER BY site;
--> east	0.687243	1.125
--> north	nan	nan
--> west	0.707107	0.666667
SELECT site, round(covarPop(level, flow), 6), round(covarSamp(level, minute), 6), round(corr(level, minute), 6) FROM readings GROUP BY site ORDER BY site;
--> east	-5	6	0.699854
--> north	\N	nan	nan
--> west	10	3	0.866025
SELECT site, regr_count(flow, minute), round(regr_slope(flow, minute), 6), round(regr_intercept(flow, minute), 6), round(regr_r2(flow, minute), 6) FROM readings GROUP BY site ORDER BY site;
--> east	3	1.666667	13.333333	0.25
--> north	0	\N	\N	\N
--> west	3	5	-10	1
SELECT site, median(level), quantiles(0.25, 0.75)(level), medianExact(flow) FROM readings GROUP BY site ORDER BY site;
--> east	3.25	[2.125,5.125]	20
--> north	7	[7,7]	\N
--> west	3	[3,4.5]	5
SELECT site, quantileExactWeighted(0.5)(level, minute), quantileExactWeightedInterpolated(0.5)(level, minute), quantileInterpolatedWeighted(0.5)(level, minute) FROM readings GROUP BY site ORDER BY site;
--> east	4	6.25	5
--> north	7	7	7
--> west	6	6	4.666666666666667
SELECT site, quantileTiming(0.5)(minute), quantileBFloat16(0.5)(level), quantileDeterministic(0.5)(level, minute) FROM readings GROUP BY site ORDER BY site;
--> east	4	2.5	3.25
--> north	9	7	7
--> west	3	3	3
SELECT site, round(avgWeighted(level, toFloat64(minute)), 6), sumCount(flow), sumKahan(level) FROM readings GROUP BY site ORDER BY site;
--> east	5.285714	(60,3)	16
--> north	7	(0,0)	7
--> west	4.666667	(15,3)	12
SELECT site, uniqExact(level), uniq(flow), uniqUpTo(2)(minute), round(entropy(level), 6) FROM readings GROUP BY site ORDER BY site;
--> east	4	3	3	2
--> north	1	0	1	0
--> west	2	3	3	0.918296
SELECT site, groupArray(flow), groupArraySorted(2)(level), groupConcat('+')(flow) FROM readings GROUP BY site ORDER BY site;
--> east	[10,30,20]	[1,2.5]	10+30+20
--> north	[]	[7]	\N
--> west	[-5,5,15]	[3,3]	-5+5+15
SELECT site, groupArrayMovingSum(flow), groupArrayMovingAvg(2)(level), groupArrayInsertAt(minute, alarm) FROM readings GROUP BY site ORDER BY site;
--> east	[10,40,60]	[1.25,3.25,2.5,4.75]	[1,4]
--> north	[]	[3.5]	[0,9]
--> west	[-5,0,15]	[1.5,3,4.5]	[1,3]
SELECT site, groupBitOr(minute), groupBitAnd(minute), groupBitXor(flow), groupBitmap(minute) FROM readings GROUP BY site ORDER BY site;
--> east	7	0	0	4
--> north	9	9	\N	1
--> west	7	1	-15	3
SELECT site, deltaSum(level), deltaSumTimestamp(level, minute), boundingRatio(minute, level) FROM readings GROUP BY site ORDER BY site;
--> east	9	9	1
--> north	0	0	nan
--> west	3	3	0.75
SELECT site, round(exponentialMovingAverage(2)(level, minute), 6) FROM readings GROUP BY site ORDER BY site;
--> east	2.891782
--> north	2.050253
--> west	2.416369
SELECT site, singleValueOrNull(alarm), singleValueOrNull(site), topK(1)(level >= 2) FROM readings GROUP BY site ORDER BY site;
--> east	\N	east	[1]
--> north	1	north	[1]
--> west	\N	west	[1]
SELECT site, sumMap([alarm], [minute]), maxMap(map(alarm, level)) FROM readings GROUP BY site ORDER BY site;
--> east	([0,1],[3,11])	{0:4,1:8.5}
--> north	([1],[9])	{1:7}
--> west	([0,1],[6,3])	{0:6,1:3}
SELECT site, intervalLengthSum(minute, toUInt32(minute + 2)), maxIntersections(minute, toUInt32(minute + 4)) FROM readings GROUP BY site ORDER BY site;
--> east	7	3
--> north	2	1
--> west	6	2
SELECT site, windowFunnel(3)(minute, alarm = 0, alarm = 1), sequenceMatch('(?2)(?1)')(minute, alarm = 0, alarm = 1), retention(minute = 1, alarm) FROM readings GROUP BY site ORDER BY site;
--> east	2	0	[1,1]
--> north	0	0	[0,0]
--> west	2	1	[1,1]
SELECT site, sumIf(flow, alarm), avgOrNullIf(level, minute > 5), countDistinctIf(level, NOT alarm) FROM readings GROUP BY site ORDER BY site;
--> east	50	8.5	2
--> north	\N	7	0
--> west	5	\N	2
SELECT site, sumResample(0, 9, 3)(flow, minute), maxArgMax(level, alarm), sumForEach([minute, alarm]) FROM readings GROUP BY site ORDER BY site;
--> east	[10,30,20]	8.5	[14,2]
--> north	[0,0,0]	7	[9,1]
--> west	[-5,20,0]	3	[9,1]

-- Tests of hypotheses give a statistic and a p-value.
SELECT round(t.1, 6), round(t.2, 6) FROM (SELECT studentTTest(level, alarm) AS t FROM readings);
--> -0.525982	0.617766
SELECT round(t.1, 6), round(t.2, 6) FROM (SELECT welchTTest(level, alarm) AS t FROM readings);
--> -0.525982	0.625782
SELECT round(t.1, 6), round(t.2, 6) FROM (SELECT studentTTestOneSample(level, 3) AS t FROM readings);
--> 1.527525	0.170471
SELECT round(t.1, 6), round(t.2, 6) FROM (SELECT mannWhitneyUTest('less')(level, alarm) AS t FROM readings);
--> 6.5	0.385752
SELECT round(t.1, 6), round(t.2, 6) FROM (SELECT kolmogorovSmirnovTest(level, alarm) AS t FROM readings);
--> 0.5	0.771429
SELECT round(t.1, 6), round(t.2, 6) FROM (SELECT analysisOfVariance(level, alarm) AS t FROM readings);
--> 0.276657	0.617766
SELECT round(t.1, 6), round(t.2, 6) FROM (SELECT meanZTest(4., 9., 0.95)(level, alarm) AS t FROM readings);
--> -0.5547	0.5791
SELECT mannWhitneyUTest(level, 0) FROM readings;
--! BAD_ARGUMENTS

-- Measures of association.
SELECT round(cramersV(site, alarm), 6), round(contingency(site, alarm), 6), round(theilsU(site, alarm), 6) FROM readings;
--> 0.408248	0.377964	0.110725
SELECT round(rankCorr(level, minute), 6), arrayMap(row -> arrayMap(x -> round(x, 6), row), corrMatrix(level, minute)) FROM readings;
--> 0.684524	[[1,0.760225],[0.760225,1]]
SELECT largestTriangleThreeBuckets(3)(minute, level) FROM readings WHERE site = 'east';
--> [(1,2.5),(4,1),(7,8.5)]

-- A state in a table merges as the rows would have.
CREATE TABLE summaries ENGINE = Memory AS SELECT varSampState(level) AS spread, uniqState(minute) AS minutes, sumMapState([alarm], [minute]) AS by_alarm, groupArraySortedState(3)(level) AS lowest, avgState(flow) AS flow FROM readings GROUP BY site;
SELECT round(varSampMerge(spread), 6), uniqMerge(minutes), sumMapMerge(by_alarm), groupArraySortedMerge(3)(lowest), avgMerge(flow) FROM summaries;
--> 6.482143	7	([0,1],[9,23])	[1,2.5,3]	12.5
SELECT finalizeAggregation(flow) AS mean FROM summaries ORDER BY mean;
--> 5
--> 20
--> \N

-- Ranks and shares.
SELECT quantilesExactLow(0.5, 0.9)(level), quantilesExactHigh(0.5, 0.9)(level) FROM readings;
--> [3,8.5]	[4,8.5]
SELECT quantilesExactInclusive(0.1, 0.9)(level), quantilesExactExclusive(0.1, 0.9)(level) FROM readings;
--> [2.0500000000000003,7.449999999999999]	[1,8.5]
SELECT round(gini(level), 6), round(entropy(site), 6), round(entropy(site, alarm), 6) FROM readings;
--> 0.303571	1.405639	2.25
SELECT topK(2)(site), topKWeighted(1)(site, minute * minute), approx_top_k(1)(site) FROM readings;
--> ['east','west']	['north']	[('east',4,0)]
SELECT sparkbar(3)(minute, level), sparkbar(3, 0, 8)(minute, alarm) FROM readings;
--> ▄▄█	 ██
SELECT sequenceMatchEvents('(?1).*(?2)')(minute, alarm = 0, alarm = 1) FROM readings WHERE site = 'east';
--> [1,4]
SELECT windowFunnel(9, 'strict_increase')(minute, site = 'east', site = 'west', site = 'north') FROM readings;
--> 3
SELECT arrayMap(x -> round(x, 6), categoricalInformationValue(level > 3, site = 'east', alarm)) FROM readings;
--> [0,0]
SELECT groupArrayArgMin(site, minute), countArgMax(site, alarm), uniqExactDistinct(site) FROM readings;
--> ['east','west']	4	3
SELECT sumMapWithOverflow([site], [alarm]), minMap([site], [level]) FROM readings;
--> (['east','north','west'],[2,1,1])	(['east','north','west'],[1,7,3])

-- Random values have the mean and the variance of their distributions, within ten standard errors or more.
SELECT round(avg(x)), round(varPop(x) / 8) FROM (SELECT randChiSquared(4) AS x FROM numbers(20000));
--> 4	1
SELECT round(avg(x) / 3000), round(varPop(x) / 2100) FROM (SELECT randBinomial(10000, 0.3) AS x FROM numbers(20000));
--> 1	1
SELECT round(avg(x) / 10), round(varPop(x) / 500) FROM (SELECT randPoisson(500) AS x FROM numbers(20000));
--> 50	1
SELECT round(avg(x)), round(varPop(x) / 6) FROM (SELECT randNegativeBinomial(3, 0.5) AS x FROM numbers(20000));
--> 3	1
SELECT randChiSquared(0);
--! BAD_ARGUMENTS at `randChiSquared(0)`
