package dev.tarn.faults;

import static com.google.common.util.concurrent.Uninterruptibles.sleepUninterruptibly;

import dev.tarn.faults.check.History.DataFile;
import dev.tarn.faults.check.History.Inspection;
import dev.tarn.faults.check.History.Load;
import dev.tarn.faults.check.History.Logged;
import dev.tarn.faults.check.History.MissingRetired;
import dev.tarn.faults.client.BucketFiles;
import dev.tarn.faults.client.Client;
import dev.tarn.faults.client.Marks;
import dev.tarn.testing.Api;
import dev.tarn.testing.Deployment;
import dev.tarn.testing.Lake;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** Reads what has become of a table, through the cold server and from the bucket. */
final class Inspector {
  private static final int MAX_TRIES = 150;
  private static final Duration MAX_OUTAGE = Duration.ofSeconds(45);

  private final Lake lake;
  private final Records records;

  Inspector(Lake lake, Records records) {
    this.lake = lake;
    this.records = records;
  }

  Inspection inspect(String table, boolean maintained, Set<String> earlierPointers) {
    long start = System.nanoTime();
    Findings found = look(table);
    // Tarn may have expired and collected a snapshot during the walk. It has then moved the
    // pointer.
    for (String before = "";
        maintained && !found.files.missing().isEmpty() && !found.pointer.equals(before); ) {
      before = found.pointer;
      found = look(table);
    }
    earlierPointers.stream()
        .filter(file -> !BucketFiles.exists(file))
        .map(file -> file + " is gone")
        .forEach(found.unreadable::add);
    return new Inspection(
        new Load(table, found.marks, found.snapshots, found.sequence, start, System.nanoTime()),
        maintained,
        found.dataFiles,
        found.unreadable,
        found.files.missing(),
        maintained ? missingRetired(table) : List.of());
  }

  /** Looks under both names, so that a table which is in two places shows its marks twice. */
  private Findings look(String table) {
    Findings found = new Findings();
    for (String name : names(table)) {
      Api.Response reply = outlastFaults("GET", name);
      if (reply.status() == 200) {
        found.add(name, reply);
      } else if (!reply.text().contains("NoSuchTableException")) {
        found.unreadable.add(name + ": " + reply.text());
      }
    }
    return found;
  }

  private List<MissingRetired> missingRetired(String table) {
    List<MissingRetired> missing = new ArrayList<>();
    for (Map.Entry<String, Instant> snapshot : records.retired(table)) {
      FileWalk files = new FileWalk();
      files.walk(snapshot.getKey());
      files
          .missing()
          .forEach(
              file -> missing.add(new MissingRetired(file, snapshot.getValue(), Instant.now())));
    }
    return missing;
  }

  List<Logged> log(String table) {
    return records.log(table);
  }

  boolean exists(String table) {
    return names(table).stream()
        .map(name -> outlastFaults("HEAD", name))
        .anyMatch(reply -> reply.status() != 404 && reply.ok().status() == 204);
  }

  /** The double keeps its objects in memory. */
  void deleteFiles(String table) {
    Deployment.GOOGLE.list(lake.location() + "/ns/" + table).forEach(BucketFiles::delete);
  }

  private static List<String> names(String table) {
    return List.of(table, Marks.newName(table));
  }

  private Api.Response outlastFaults(String method, String name) {
    long deadline = System.nanoTime() + MAX_OUTAGE.toNanos();
    for (int tries = 1; ; tries++) {
      Api.Response reply = lake.api().send(method, Lake.TABLES + "/" + name, "");
      boolean settled = reply.status() < 500 && reply.status() != 429;
      if (settled || tries == MAX_TRIES || System.nanoTime() > deadline) {
        return reply;
      }
      sleepUninterruptibly(MAX_OUTAGE.dividedBy(MAX_TRIES));
    }
  }

  private static final class Findings {
    final List<String> marks = new ArrayList<>();
    final List<String> snapshots = new ArrayList<>();
    final List<DataFile> dataFiles = new ArrayList<>();
    final List<String> unreadable = new ArrayList<>();
    final FileWalk files = new FileWalk();
    String pointer = "";
    long sequence;

    void add(String name, Api.Response reply) {
      var json = reply.json();
      pointer = json.get("metadata-location").asText();
      TableMetadata table = TableMetadataParser.fromJson(pointer, json.get("metadata"));
      Client.View view = Marks.view(name, table);
      marks.addAll(view.marks());
      snapshots.addAll(view.snapshots());
      sequence = view.sequence();
      files.require(pointer);
      table.previousFiles().forEach(logged -> files.require(logged.file()));
      for (Snapshot snapshot : table.snapshots()) {
        List<DataFile> listed = files.walk(snapshot.manifestListLocation());
        if (snapshot.equals(table.currentSnapshot())) {
          dataFiles.addAll(listed);
        }
      }
    }
  }
}
