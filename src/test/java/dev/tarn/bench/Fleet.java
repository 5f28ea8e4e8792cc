package dev.tarn.bench;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import dev.tarn.testing.Lake;
import dev.tarn.testing.Scratch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;

/** Writers that commit to one server with Iceberg's own client, each on a thread of its own. */
final class Fleet {
  /**
   * What the writers of one run did. The rate is that of acknowledged commits, until the last
   * writer ends.
   */
  record Run(double perSecond, int failed) {}

  private final String name;
  private final RESTCatalog catalog;
  private final Namespace namespace = Namespace.of(Scratch.unique("fleet"));
  private final String folder;

  /**
   * @param root where the tables go
   * @param store the settings of {@link StoreIO}
   */
  Fleet(Contender server, String root, Map<String, String> store) {
    Map<String, String> settings = new HashMap<>(store);
    settings.put("uri", server.endpoint().uri().toString());
    server.endpoint().headers().forEach((header, value) -> settings.put("header." + header, value));
    if (!server.warehouse().isEmpty()) {
      settings.put("warehouse", server.warehouse());
    }
    name = server.name();
    catalog = Lake.client(settings);
    catalog.createNamespace(namespace);
    folder = root + "/" + namespace;
  }

  String name() {
    return name;
  }

  Table newTable(Map<String, String> properties) {
    String table = Scratch.unique("t");
    return catalog
        .buildTable(TableIdentifier.of(namespace, table), Lake.SCHEMA)
        .withLocation(folder + "/" + table)
        .withProperties(properties)
        .create();
  }

  /** The data files are only described: no catalog opens one. */
  Run append(List<Table> tables, int writers, int each) {
    Run run =
        run(
            tables,
            writers,
            each,
            table ->
                table
                    .newFastAppend()
                    .appendFile(
                        Lake.dataFile(table.location() + "/data/" + UUID.randomUUID() + ".parquet"))
                    .commit());
    int files =
        tables.stream()
            .map(table -> reload(table).currentSnapshot())
            .filter(Objects::nonNull)
            .mapToInt(
                head -> Integer.parseInt(head.summary().get(SnapshotSummary.TOTAL_DATA_FILES_PROP)))
            .sum();
    if (files < writers * each - run.failed() || files > writers * each) {
      throw new IllegalStateException(name + " holds " + files + " files after " + run);
    }
    return run;
  }

  Run setProperties(Table table, int commits) {
    return run(
        List.of(table),
        1,
        commits,
        own -> own.updateProperties().set("bench", UUID.randomUUID().toString()).commit());
  }

  private Run run(List<Table> tables, int writers, int each, Consumer<Table> commit) {
    List<Table> own =
        Scratch.inParallel(writers, writer -> reload(tables.get(writer % tables.size())));
    Multiset<String> failures = ConcurrentHashMultiset.create();
    long start = System.nanoTime();
    Scratch.inParallel(
        writers,
        writer -> {
          for (int i = 0; i < each; i++) {
            try {
              commit.accept(own.get(writer));
            } catch (RuntimeException failure) {
              failures.add(failure.getClass().getSimpleName());
            }
          }
          return writer;
        });
    double seconds = (System.nanoTime() - start) / 1e9;
    System.out.printf(
        "%s: %d writers, %d commits each, %.1f s, failed %s%n",
        name, writers, each, seconds, failures);
    return new Run((writers * each - failures.size()) / seconds, failures.size());
  }

  private Table reload(Table table) {
    return catalog.loadTable(
        TableIdentifier.of(namespace, table.name().substring(table.name().lastIndexOf('.') + 1)));
  }
}
