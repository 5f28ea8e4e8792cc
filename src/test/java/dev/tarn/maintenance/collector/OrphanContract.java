package dev.tarn.maintenance.collector;

import static dev.tarn.testing.Lake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.inmemory.InMemoryFileIO;

/**
 * What orphan removal must do on an object store.
 *
 * @param write stores a file behind the catalog's back
 * @param files lists the catalog's storage, likewise
 */
public record OrphanContract(
    Lake lake, BiConsumer<String, byte[]> write, Supplier<List<String>> files) {
  /** A listing may encode these characters, and a live file would then look like a stray one. */
  private static final String AWKWARD = "/data/p=a+b%2Fc/é &.parquet";

  /** The step must make all files that exist by then older than the table's policy allows. */
  public void check(Runnable growOld) {
    String folder = createWithOneFile("t");
    String neighbour = createWithOneFile("t2");
    String stray = folder + AWKWARD.replace(".parquet", "-stray.parquet");
    write.accept(stray, new byte[5]);
    write.accept(neighbour + "/data/stray.parquet", new byte[5]);
    lake.tarn()
        .send("PUT", TABLES + "/t/maintenance", "{`enabled`:true,`removeOrphansAfter`:`86400s`}")
        .ok();
    List<String> before = new ArrayList<>(files.get());
    maintain();
    assertThat(files.get()).as("while all are young").containsAll(before);

    growOld.run();
    write.accept(folder + "/data/young.parquet", new byte[5]);
    maintain();

    assertThat(before).contains(stray, folder + AWKWARD, neighbour + AWKWARD);
    before.set(before.indexOf(stray), folder + "/data/young.parquet");
    assertThat(files.get()).containsExactlyInAnyOrderElementsOf(before);
  }

  private void maintain() {
    assertThat(lake.tarn().post(TABLES + "/t:maintain", "{}").ok().json().findValuesAsText("error"))
        .allMatch(String::isEmpty);
  }

  /** Iceberg writes the manifests to memory, so that no store needs a FileIO of its own. */
  private String createWithOneFile(String name) {
    String folder = lake.location() + "/ns/" + name;
    Map<String, String> settings = lake.clientSettings();
    settings.put("io-impl", InMemoryFileIO.class.getName());
    Table table =
        Lake.client(settings)
            .buildTable(Lake.name(name), Lake.SCHEMA)
            .withLocation(folder)
            .create();
    write.accept(folder + AWKWARD, new byte[1]);
    Snapshot snapshot = table.newFastAppend().appendFile(Lake.dataFile(folder + AWKWARD)).apply();
    for (String path :
        List.of(snapshot.manifestListLocation(), snapshot.allManifests(table.io()).get(0).path())) {
      write.accept(
          path, Scratch.unchecked(() -> table.io().newInputFile(path).newStream().readAllBytes()));
    }
    lake.api().post(TABLES + "/" + name, Lake.appendRequest(name, snapshot)).ok();
    return folder;
  }
}
