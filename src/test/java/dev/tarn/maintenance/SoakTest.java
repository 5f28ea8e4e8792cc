package dev.tarn.maintenance;

import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.tarn.testing.Lake;
import dev.tarn.testing.LocalFileIO;
import dev.tarn.testing.Scratch;
import dev.tarn.testing.TestPostgres;
import dev.tarn.testing.TestServer;
import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A streaming writer that never pauses. With {@code -Dsoak.appends=N} the catalog has the default
 * size limit, and Tarn works unasked. The short form is over before a background run would come, so
 * it asks for the runs, and has a low limit.
 */
@Tag("slow")
class SoakTest {
  private static final boolean LONG = System.getProperty("soak.appends") != null;
  private static final int APPENDS = Integer.getInteger("soak.appends", 160);
  private static final int SAMPLES = 80;
  private static final String T = TABLES + "/t";
  private static final TestServer SERVER =
      LONG
          ? Scratch.closeAtExit(new TestServer(TestPostgres.newDatabase(), "--deletion-delay=2s"))
          : TestServer.withoutDeletionDelay();

  private final Lake lake = SERVER.newLocalLake();
  private final Table table =
      lake.client()
          .buildTable(Lake.name("t"), Lake.SCHEMA)
          .withProperty("gcp.biglake.table-management.enabled", "true")
          .create();
  private final long[] nanos = new long[APPENDS];
  private final long[] folderBytes = new long[SAMPLES];

  @Test
  void takesEveryAppendFarPastTheSizeLimit() {
    if (!LONG) {
      lake.patch("{`max-metadata-bytes`:65536}").ok();
    }

    appendAll();

    assertThat(Lists.newArrayList(table.snapshots()))
        .as("the snapshots in the metadata; no fewer means that the limit was never met")
        .hasSizeLessThan(APPENDS);
    int block = Math.min(1000, APPENDS / 4);
    System.out.printf(
        Locale.ROOT,
        "Soak of %,d appends: the second %,d took %.1f s, and the last %,d took %.1f s%n",
        APPENDS,
        block,
        seconds(block, 2 * block),
        block,
        seconds(APPENDS - block, APPENDS));
  }

  @Test
  void theFolderLevelsOffUnderAShortPolicy() {
    lake.tarn().send("PUT", T + "/retention", "{`keepSnapshots`:20}").ok();
    table.updateProperties().set("write.metadata.previous-versions-max", "10").commit();

    appendAll();

    long[] peaks =
        IntStream.range(0, 4)
            .mapToLong(
                quarter ->
                    Arrays.stream(folderBytes, quarter * SAMPLES / 4, (quarter + 1) * SAMPLES / 4)
                        .max()
                        .orElseThrow())
            .toArray();
    System.out.printf(
        Locale.ROOT,
        "Soak of %,d appends: the folder's peak in each quarter was %s bytes%n",
        APPENDS,
        Arrays.toString(peaks));
    // A folder that kept growing would be at least twice as large at the end as halfway.
    assertThat(peaks[3]).isLessThan(Math.max(peaks[0], peaks[1]) * 3 / 2);
  }

  /** Each append adds a file of one row. A refusal that the client gives up on fails the test. */
  private void appendAll() {
    List<String> written = new ArrayList<>();
    for (int sample = 0; sample < SAMPLES; sample++) {
      while (written.size() < (sample + 1L) * APPENDS / SAMPLES) {
        DataFile file = Lake.dataFile(table);
        long start = System.nanoTime();
        table.newFastAppend().appendFile(file).commit();
        nanos[written.size()] = System.nanoTime() - start;
        written.add(file.location());
      }
      folderBytes[sample] = bytesIn(LocalFileIO.file(table.location()));
      if (!LONG && sample % 10 == 9) {
        lake.tarn().post(T + ":maintain", "{}").ok();
      }
    }
    assertThat(Lake.contents(table).stream().sorted().toList())
        .isEqualTo(written.stream().sorted().toList());
    assertThat(written).allMatch(file -> LocalFileIO.file(file).exists());
    assertThat(table.currentSnapshot().summary()).containsEntry("total-records", "" + APPENDS);
    assertThat(lake.tarn().get(T + "/maintenance/runs").ok().json().findValuesAsText("error"))
        .isNotEmpty()
        .allMatch(String::isEmpty);
  }

  private double seconds(int from, int to) {
    return Arrays.stream(nanos, from, to).sum() / 1e9;
  }

  /** Unlike a walk, this does not fail on a file that is deleted meanwhile. */
  private static long bytesIn(File file) {
    File[] children = file.listFiles();
    return children == null
        ? file.length()
        : Stream.of(children).mapToLong(SoakTest::bytesIn).sum();
  }
}
