package io.warpline.format.table;

import static io.warpline.format.CodecFixture.MEMORY;
import static io.warpline.format.CodecFixture.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.format.Decoder;
import io.warpline.format.io.Limits;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Text tables as people save them. In the cases, ⏎ stands for a line's end, → for a tab and ␣ for a non-breaking space. */
class CsvReadingTest {
    private static TableValue read(String text, String query) {
        String file = text.replace('⏎', '\n').replace('→', '\t').replace('␣', '\u00A0');
        return TableFixture.read(file.getBytes(UTF_8), Objects.requireNonNullElse(query, ""));
    }

    /** As in {@code [a, b] 1 2.5 / 3 4}. */
    private static String brief(TableValue table) {
        HostTensor tensor = TableFixture.tensor(table, DType.FLOAT64);
        long width = tensor.shape().extent(1);
        return (table.columnNames().isEmpty() ? "" : table.columnNames() + " ")
                + LongStream.range(0, tensor.shape().size())
                        .mapToObj(i -> (i > 0 && i % width == 0 ? "/ " : "")
                                + Double.toString(tensor.get(i).asDouble()).replaceFirst("\\.0$", ""))
                        .collect(joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "::", quoteCharacter = '`', textBlock = """
            plain                   :: a,b⏎1234.5,-2⏎0.25,4
            Excel                   :: a,b⏎"1,234.50",-2⏎0.25,4⏎,⏎,⏎
            Excel, with a title     :: Sales 2024,⏎,⏎a,b⏎1234.5,-2⏎,⏎0.25,4⏎
            Excel, from cell B2     :: ,,⏎,a,b⏎,1234.5,-2⏎,0.25,4⏎
            Excel, a spare column   :: a,b,⏎1234.5,-2,⏎0.25,4,⏎
            German                  :: a;b⏎1.234,5;-2⏎0,25;4⏎
            German, in Sheets       :: a,b⏎"1234,5",-2⏎"0,25",4⏎
            German, with tabs       :: a→b⏎1234,5→-2⏎2,50E-01→4⏎
            French                  :: a;b⏎1␣234,5;-2⏎0,25;4⏎
            French, typed           :: a ; b⏎1 234,5 ; −2⏎0,25 ; 4⏎
            Swiss                   :: a;b⏎1'234.5;-2⏎0.25;4⏎
            declared separator      :: sep=;⏎a;b⏎1234.5;-2⏎.25;+4⏎
            pandas                  :: ,a,b⏎7,1234.5,-2⏎3,0.25,4⏎
            pandas, twice           :: ,Unnamed: 0,a,b⏎0,0,1234.5,-2⏎1,1,0.25,4⏎
            pandas, dates as index  :: ,a,b⏎2024-01-01 10:00,1234.5,-2⏎2024-01-02 10:00,0.25,4⏎
            R write.csv             :: "","a","b"⏎"1",1234.5,-2⏎"2",0.25,4⏎
            R write.csv2            :: "";"a";"b"⏎"1";1234,5;-2⏎"2";0,25;4⏎
            R write.table           :: "a" "b"⏎"1" 1234.5 -2⏎"2" 0.25 4⏎
            R, with no quotes       :: a→b⏎1→1234.5→-2⏎2→0.25→4⏎
            an instrument's section :: [Data]⏎a,b⏎1234.5,-2⏎0.25,4⏎
            np.savetxt              :: `# a b⏎1.2345e+03 -2.0e+00⏎2.5e-01 4.0e+00⏎`
            aligned                 :: `   a      b⏎ 1234.5  -2  ⏎   0.25   4⏎`
            comments                :: `# it's "odd, this⏎a,b⏎#1,2⏎1234.5,-2⏎⏎# more⏎0.25,4⏎`
            settings above          :: Rate,50⏎Run,3⏎⏎a,b⏎1234.5,-2⏎0.25,4⏎
            a title with separators :: Report; final, "v2" of 3⏎a,b⏎1234.5,-2⏎0.25,4⏎
            spaces after commas     :: "a", "b"⏎1234.5, -2⏎0.25, 4⏎
            pipes                   :: a|b⏎1234.5|-2⏎0.25|4⏎
            separators at the ends  :: a,b⏎1234.5,-2,⏎0.25,4,⏎
            """)
    void everyWriterGivesTheSameTable(String writer, String text) {
        assertThat(brief(read(text, ""))).isEqualTo("[a, b] 1234.5 -2 / 0.25 4");
        assertThat(brief(read(text.replace("⏎", "\r\n"), ""))).isEqualTo("[a, b] 1234.5 -2 / 0.25 4");
        assertThat(brief(read(text.replace("⏎", "\r"), "columns=b,a"))).isEqualTo("[b, a] -2 1234.5 / 4 0.25");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "::", quoteCharacter = '`', textBlock = """
            1,2⏎3,4                          ::                 :: 1 2 / 3 4
            100,200,300⏎400,500,600          ::                 :: 100 200 300 / 400 500 600
            `   1.0e+00   2.5e+00⏎  -Inf NaN`::                 :: 1 2.5 / -Infinity NaN
            1.5→2→⏎3→4→⏎                     ::                 :: 1.5 2 / 3 4
            1,5 2,5⏎3,5 4,5                  ::                 :: 1.5 2.5 / 3.5 4.5
            1,125;2⏎3;4                      ::                 :: 1.125 2 / 3 4
            1.125,2⏎3,4                      ::                 :: 1.125 2 / 3 4
            a,b⏎"1,234",2⏎"12,34,567",4      ::                 :: [a, b] 1234 2 / 1234567 4
            a→b⏎1.234→2,5                    :: columns=a       :: [a] 1234
            a;b⏎1.234;2                      :: decimal=point   :: [a, b] 1.234 2
            1,234⏎2,345                      :: decimal=point   :: 1234 / 2345
            1,234⏎2,345                      :: decimal=,       :: 1.234 / 2.345
            1,234⏎2,345                      :: separator=comma :: 1 234 / 2 345
            Preis⏎1,5⏎2,25                   ::                 :: [Preis] 1.5 / 2.25
            Preis in Euro⏎1,5⏎2⏎1.002,25     ::                 :: [Preis in Euro] 1.5 / 2 / 1002.25
            x⏎⏎1⏎""⏎NA⏎3⏎⏎⏎                  ::                 :: [x] 1 / NaN / NaN / 3
            a,b⏎NA,NA⏎#N/A,2⏎,null⏎3,        ::                 :: [a, b] NaN NaN / NaN 2 / NaN NaN / 3 NaN
            a,b⏎TRUE,2⏎False,3               ::                 :: [a, b] 1 2 / 0 3
            Title⏎1,2,3⏎4,5,6.5              ::                 :: 1 2 3 / 4 5 6.5
            Title,,⏎1,2,3⏎4,5,6              ::                 :: 1 2 3 / 4 5 6
            x,y⏎mm,kg⏎1,2                    ::                 :: [mm, kg] 1 2
            2024-01-31,2024-02-29⏎1,2        ::                 :: [2024-01-31, 2024-02-29] 1 2
            0,1,2⏎5,3,8                      ::                 :: 5 3 8
            0,1,2⏎5,3,8                      :: header=false    :: 0 1 2 / 5 3 8
            0,1⏎0.5,0.25⏎1,0                 ::                 :: 0 1 / 0.5 0.25 / 1 0
            ,0⏎0,1.5⏎1,⏎2,3.0                ::                 :: 1.5 / NaN / 3
            id,0,1⏎7,1,2                     ::                 :: [id, 0, 1] 7 1 2
            ,2020,2021⏎0,1,2⏎1,3,4           ::                 :: [2020, 2021] 1 2 / 3 4
            2020,2021⏎1,2                    :: header=true     :: [2020, 2021] 1 2
            "2020","2021"⏎1,2                ::                 :: [2020, 2021] 1 2
            land,2020,2021⏎Peru,1,2          :: columns=2021    :: [2021] 2
            5,6,7⏎8,9,10                     :: columns=2,0     :: 7 5 / 10 8
            a,a,"b, c"⏎1,2,3                 :: columns=["b, c", 1] :: [b, c, a] 3 2
            id,x⏎bob,⏎#7,2⏎"a⏎b",3           :: columns=x       :: [x] NaN / 2 / 3
            id,x⏎A7,1⏎8,2⏎9,3                :: columns=x       :: [x] 1 / 2 / 3
            "x"⏎"1" 1.5⏎"2" 2                ::                 :: [x] 1.5 / 2
            "1" 1.5 3⏎"2" 2 4                ::                 :: 1.5 3 / 2 4
            x⏎1 1.5⏎2 2                      :: header=true     :: [x] 1.5 / 2
            x⏎1 1.5⏎2 2                      :: header=false    :: 1 1.5 / 2 2
            [mm];[kg]⏎1,5;2                  ::                 :: [[mm], [kg]] 1.5 2
            Sales⏎Year 2024⏎1⏎2              :: header=true     :: [Year 2024] 1 / 2
            ,a⏎Shell,1⏎Total,2⏎Eni,3         ::                 :: [a] 1 / 2 / 3
            sep=;⏎1,5⏎2,5                    ::                 :: 1.5 / 2.5
            x⏎−1.5e−3⏎1\u2009234             ::                 :: [x] -0.0015 / 1234
            1 234,5⏎2 345,25                 :: separator=semicolon :: 1234.5 / 2345.25
            "b"⏎"3" 5⏎"1" -2                 ::                 :: [b] 5 / -2
            "b"⏎"bob" 5⏎"al" -2              ::                 :: [b] 5 / -2
            "3" 5 6⏎"1" -2 7                 ::                 :: 5 6 / -2 7
            ` a b⏎0 1.5 4⏎1 2.5 5`           :: header=true     :: [a, b] 1.5 4 / 2.5 5
            ,2020,2021⏎7,1,2⏎3,3,4           :: header=true     :: [2020, 2021] 1 2 / 3 4
            ,2,3⏎4,5,6⏎7,8,9                 ::                 :: NaN 2 3 / 4 5 6 / 7 8 9
            ,x,x⏎,min,max⏎k,,⏎7,1,2          ::                 :: [k, min, max] 7 1 2
            ,x,y⏎,min,max⏎k,,⏎a,1,2⏎b,3,4    :: columns=min,max :: [min, max] 1 2 / 3 4
            ,,x,y⏎,,min,max⏎i,j,,⏎7,8,1,2    ::                 :: [i, j, min, max] 7 8 1 2
            ,x,x⏎year,2020,2021⏎k,,⏎a,1,2    :: columns=2021    :: [2021] 2
            ,x,x⏎,2020,2021⏎0,1,2⏎1,3,4      ::                 :: [2020, 2021] 1 2 / 3 4
            ,a,b⏎x,1,2⏎y,,⏎z,3,4             ::                 :: [a, b] 1 2 / NaN NaN / 3 4
            ,a,b⏎x,NA,NA⏎y,,⏎z,3,4           ::                 :: [a, b] NaN NaN / NaN NaN / 3 4
            t,v⏎-,-⏎1,2                      :: header=true     :: [-, -] 1 2
            `########⏎### 1, or 2⏎1,2⏎3,4`   ::                 :: 1 2 / 3 4
            n→id→x⏎#N/A→bob→1⏎2→al→3         :: columns=n,x     :: [n, x] NaN 1 / 2 3
            `#,x⏎1,5⏎2,6.5`                  ::                 :: [#, x] 1 5 / 2 6.5
            `a,b⏎`                           ::                 :: `[a, b] `
            """)
    void aTableIsRead(String text, String query, String expected) {
        assertThat(brief(read(text, query))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "::", quoteCharacter = '`', textBlock = """
            1,234⏎2,345                :: line 1            :: decimal=comma
            x⏎1,234⏎2,345              :: line 2, column 1  :: decimal=point
            x⏎"1,234"⏎"2,345"          :: line 2, column 1  :: decimal=point
            0,5488135⏎0,7151893        :: line 1            :: decimal=comma
            1,5⏎2,05                   :: line 1            :: separator=comma
            Two words⏎1,2⏎3,4          :: line 2            :: separator=comma
            a;b⏎1.234;2                :: line 2, column 1  :: decimal=point
            a→b⏎1→1,234                :: line 2, column 2  :: decimal=comma
            a;b⏎1,5;2⏎2.5;3            :: line 3, column 1  :: decimal mark
            0⏎1⏎1                      :: line 1            :: header=false
            0,1,2⏎3,4,5                :: line 1            :: header=true
            x⏎1 1.5⏎2 2                :: line 1            :: header=true
            x⏎#DIV/0!⏎2⏎3              :: line 2, column 1  :: #DIV/0!
            x⏎about 1.5⏎2⏎3            :: line 2, column 1  :: header=true
            ,a⏎x,1⏎y,2⏎Total,3⏎,⏎      :: line 4            :: total
            id,2020⏎1,2⏎3,4            :: line 1, column 1  :: header=true
            ,b⏎1.5,2                   :: column 1          :: columns=
            1,2,3⏎4,5⏎6,7,8            :: line 2            :: column 2
            a,b⏎1,2⏎3,4,5              :: line 3            :: column 3
            1,2,3⏎4⏎5                  :: line 1            :: column 1
            1⏎2⏎3,5                    :: line 3            :: decimal=comma
            a,b⏎1,2,3⏎4,5,6            :: line 1            :: header=false
            a,b,c⏎1,2⏎3,4              :: line 1            :: ragged
            a,b,c⏎oops⏎1,2,3           :: line 2            :: ragged
            a,b⏎x,1⏎2,3⏎4,5            :: line 2, column 1  :: "x"
            a,b⏎1,2⏎a,b⏎3,4            :: line 3, column 1  :: not a number
            1,2⏎⏎x,y,z⏎1,2,3⏎4,5,6     :: line 1            :: one table
            a,b⏎1,2⏎#DIV/0!,4          :: line 3, column 1  :: #DIV/0!
            a,b⏎1,2⏎TRUE,4             :: line 3, column 1  :: TRUE
            a,b⏎1,0x1F⏎1,2             :: line 2, column 2  :: 0x1F
            a,b⏎1,2⏎1,3f               :: line 3, column 2  :: 3f
            price⏎$5⏎6⏎7               :: line 2, column 1  :: $5
            n,day,x⏎1,2024-01-02,3     :: line 2, column 2 ("day") :: columns=n,x
            name,city⏎bob,Oslo         :: line 2, column 1 ("name") :: columns=
            x⏎1⏎⏎2                     :: line 3            :: missing value
            a,b⏎1,2⏎3,"4⏎5,6           :: line 3            :: quote
            a,b⏎9007199254740993,⏎1,2  :: 9007199254740993  :: round
            id,x⏎#1,2⏎#2,3             :: no row of numbers :: comment
            a;b⏎#N/B;1⏎2;2⏎3;3         :: line 2, column 1  :: #N/B
            a;b⏎1;1⏎#Н/Д;1⏎2;2         :: line 3, column 1  :: not a number
            a;b⏎1;1⏎#DĚLENÍ_NULOU!;1   :: line 3, column 1  :: not a number
            a,b⏎1,1⏎#####,1⏎3,3        :: line 3, column 1  :: #####
            p⏎"$1,200"⏎300⏎400         :: line 2, column 1  :: currency sign
            p,q⏎"(1,200)",(5)⏎3,4⏎5,6  :: line 2, column 1  :: parentheses
            p⏎5,50 €⏎6,25 €            :: line 2, column 1  :: currency sign
            p⏎1,5%⏎2,5%                :: line 2, column 1  :: percent sign
            x⏎-⏎2⏎3                    :: line 2, column 1  :: header=true
            x⏎1.5x⏎2⏎3                 :: line 2, column 1  :: header=true
            a,b⏎NA,<LOD⏎1,2            :: line 2, column 2  :: header=true
            t,v⏎s,⏎0,1.5               :: line 2, column 1  :: rest of that line is empty
            t,v⏎,V⏎0,1.5⏎1,2           :: column 1          :: index or data
            ,2020,2021⏎7,1,2⏎3,3,4     :: line 1            :: header=true
            ,5,10⏎1,0.5,1.5⏎2,3.5,4.5  :: line 1            :: header=true
            a b⏎3 1.5 4⏎1 2.5 5        :: line 1            :: header=true
            My data⏎⏎1 1.5 4⏎2 2.5 5   :: line 1            :: header=false
            1 234,5⏎2 345,25           :: line 1            :: separator=semicolon
            hello there                :: not JSON          :: no row of numbers
            """)
    void aTableIsRefusedWithThePlaceAndTheRemedy(String text, String place, String remedy) {
        assertThatThrownBy(() -> read(text, "")).isInstanceOf(Problem.class).hasMessageContainingAll(place, remedy);
    }

    @Test
    void whatLiesBeyondTheFirstLinesIsHeldToTheSameRules() {
        String start = "a→b⏎" + "1.000→2⏎".repeat(20_000);
        assertThat(brief(read(start + "3→4,5", "")))
                .startsWith("[a, b] 1000 2 /")
                .endsWith("/ 3 4.5");
        assertThat(brief(read(start + "3→4.5", ""))).startsWith("[a, b] 1 2 /").endsWith("/ 3 4.5");
        assertRefused(Code.INVALID_ARGUMENT, "line 20002, column 2", () -> read(start + "3→four", ""));
        assertRefused(Code.SHAPE_MISMATCH, "line 20002", () -> read(start + "3", ""));
    }

    /** A table of a few megabytes is read in parts. In the second kind, most line ends lie within a cell. */
    @ParameterizedTest
    @ValueSource(strings = {"a note of some length", "\"⏎7,8,⏎7,8,⏎7,8,⏎7,8,x\""})
    void aLargeTableKeepsItsOrderAndItsLines(String note) {
        int rows = 100_000;
        String text = "Title⏎n,half,note⏎"
                + LongStream.range(0, rows)
                        .mapToObj(n -> n + "," + n / 2.0 + "," + note + "⏎")
                        .collect(joining());

        HostTensor matrix = TableFixture.tensor(read(text + ",1,x", "columns=half,n"), DType.FLOAT64);
        assertThat(matrix.shape().toArray()).containsExactly(rows + 1, 2);
        assertThat(LongStream.range(0, rows)
                        .filter(n -> matrix.get(2 * n).asDouble() != n / 2.0
                                || matrix.get(2 * n + 1).asDouble() != n))
                .isEmpty();
        assertThat(matrix.get(2L * rows + 1).asDouble()).isNaN();

        String place =
                "line %d, column 2".formatted(text.chars().filter(c -> c == '⏎').count() + 1);
        assertRefused(Code.INVALID_ARGUMENT, place, () -> read(text + "1,oops,x", "columns=half,n"));
    }

    @Test
    void theLastPartOfALargeTableCanDecideItsTypeAndItsDecimalMark() {
        String start = "a→b→note⏎" + "1→2→a note of some length⏎".repeat(60_000);
        assertThat(((BareValues) read(start, "columns=a,b").operand()).isSpelledAsIntegers())
                .isTrue();
        assertThat(((BareValues) read(start + "3→4.5→x", "columns=a,b").operand()).isWhole())
                .isFalse();
        assertThat(brief(read(start + "3→4,5→x", "columns=b"))).endsWith("/ 2 / 4.5");
        assertRefused(Code.INVALID_ARGUMENT, "line 60002, column 2", () -> read(start + "3→4,500→x", "columns=b"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE"})
    void aByteOrderMarkNamesTheEncoding(String charset) {
        byte[] file = "\uFEFFGröße\tb\r\n1\t2\r\n".getBytes(Charset.forName(charset));
        assertThat(brief(TableFixture.read(file, ""))).isEqualTo("[Größe, b] 1 2");
    }

    @Test
    void anotherCharsetIsNamedInTheContentType() {
        byte[] file = "Größe;b\r\n1,5;2\r\n".getBytes(Charset.forName("windows-1252"));
        assertThat(brief(TableFixture.read(file, ""))).endsWith("b] 1.5 2");
        assertRefused(Code.INVALID_ARGUMENT, "charset=windows-1252", () -> TableFixture.read(file, "columns=Größe"));
        Map<String, String> headers = Map.of("Content-Type", "text/csv; charset=windows-1252");
        assertThat(brief(TableFixture.read(new Decoder(Limits.DEFAULT, MEMORY), file, "columns=Größe", headers)))
                .isEqualTo("[Größe] 1.5");
    }

    @Test
    void numbersAreBareAndRoundedOnce() {
        assertThat(((BareValues) read("a,b⏎1,-2", "").operand()).isSpelledAsIntegers())
                .isTrue();
        assertThat(((BareValues) read("a,b⏎1,2.0", "").operand()).isSpelledAsIntegers())
                .isFalse();
        assertThat(((BareValues) read("a,b⏎1,", "").operand()).isSpelledAsIntegers())
                .isFalse();
        assertThat(((BareValues) read("a,b⏎TRUE,false", "").operand()).isBool()).isTrue();
        assertThat(TableFixture.tensor(read("x⏎9007199254740993", ""), DType.INT64)
                        .get(0)
                        .bits())
                .isEqualTo(9007199254740993L);
        // Just above halfway between two float32 values, and on it as a double.
        assertThat(TableFixture.tensor(read("x⏎16777217.0000000001", ""), DType.FLOAT32)
                        .get(0)
                        .asDouble())
                .isEqualTo(16777218);
    }

    @Test
    void badOptionsAreRefused() {
        assertRefused(Code.INVALID_ARGUMENT, "its columns are \"a\", \"b\"", () -> read("a,b⏎1,2", "columns=c"));
        assertRefused(Code.INVALID_ARGUMENT, "picked twice", () -> read("a,b⏎1,2", "columns=a,0"));
        assertRefused(Code.INVALID_ARGUMENT, "several columns", () -> read("a,a⏎1,2", "columns=a"));
        assertRefused(Code.INVALID_ARGUMENT, "no column \"0\"", () -> read("\"1\",\"2\"⏎1,2", "columns=0"));
        assertRefused(Code.SHAPE_MISMATCH, "ragged", () -> read("a,b⏎5,2,3⏎4,5,6", "header=true"));
        assertRefused(Code.INVALID_ARGUMENT, "[true, false]", () -> read("a,b⏎1,2", "header=1"));
        assertRefused(Code.INVALID_ARGUMENT, "line 1, column 1", () -> read("a,b⏎1,2", "header=false"));
    }

    @Test
    void aRowOrACellWithoutEndIsRefused() {
        assertRefused(Code.TOO_LARGE, "65536", () -> read("1,".repeat(70_000) + "⏎", ""));
        assertRefused(Code.MALFORMED_BODY, "line 2", () -> read("a,b⏎1," + "x".repeat(3 << 20), ""));
    }
}
