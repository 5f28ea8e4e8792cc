package dev.tarn.maintenance.model;

import static dev.tarn.testing.Deployment.GOOGLE;
import static dev.tarn.testing.Lake.TABLES;
import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import dev.tarn.faults.client.BucketFiles;
import dev.tarn.testing.Lake;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;

/** What the model knows of one table, and the checks of the real one against it. */
final class ModelTable {
  static final int METADATA_LOG = 4;

  static final Map<String, String> PROPERTIES =
      Map.of(
          "write.metadata.previous-versions-max", "" + METADATA_LOG,
          "commit.manifest.min-count-to-merge", "4",
          "commit.retry.num-retries", "2",
          "commit.retry.min-wait-ms", "1");

  private final Lake lake;
  private final String name;
  private final Walk walk = new Walk();
  private final Map<Long, Long> parents = new HashMap<>();
  private final Set<Long> removedByClient = new HashSet<>();
  private Policy policy = Policy.NONE;

  /** A background run may still be applying an earlier policy than the present one. */
  private Policy weakestInForce = Policy.NONE;

  private boolean dropped;
  private TableMetadata seen;
  private List<String> seenFiles;

  ModelTable(Lake lake, String name) {
    this.lake = lake;
    this.name = name;
    seen = load();
    seenFiles = files();
  }

  String name() {
    return name;
  }

  String path() {
    return TABLES + "/" + name;
  }

  String folder() {
    return seen.location() + "/";
  }

  Policy policy() {
    return policy;
  }

  boolean isDropped() {
    return dropped;
  }

  /** The metadata as of the last check. */
  TableMetadata seen() {
    return seen;
  }

  /** The files that existed at the last check. */
  List<String> seenFiles() {
    return seenFiles;
  }

  List<String> files() {
    return GOOGLE.list(folder());
  }

  void setPolicy(Lake through, Policy next) {
    next.setOn(through, name);
    policy = next;
    weakestInForce = Comparators.min(weakestInForce, next);
  }

  void setDropped(boolean dropped) {
    this.dropped = dropped;
  }

  void noteRemoval(Collection<Long> snapshotIds) {
    removedByClient.addAll(snapshotIds);
  }

  /** Call it after the check that follows a complete run under the present policy. */
  void noteMaintained() {
    weakestInForce = policy;
  }

  /** Deletes what the writer of a refused commit wrote. What Tarn wrote for it must be gone. */
  void abortWrites() {
    uncommitted().filter(file -> !file.endsWith(".metadata.json")).forEach(BucketFiles::delete);
    // A background expiry may just be between writing its file and swapping the pointer.
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(Duration.ofSeconds(10))
        .untilAsserted(() -> assertThat(uncommitted()).as("files of a refused commit").isEmpty());
  }

  private Stream<String> uncommitted() {
    Set<String> committed = walk.needed(load());
    return files().stream().filter(file -> !seenFiles.contains(file) && !committed.contains(file));
  }

  /**
   * Fails if a needed file is gone.
   *
   * @return the snapshots that have expired since the last check although they were promised
   */
  Set<Long> check() {
    if (dropped) {
      // An expiry may have come just before the drop, so only what was promised is known to be
      // kept.
      assertThat(Sets.difference(walk.reached(seen, promised(seen)::contains), Set.copyOf(files())))
          .as("lost files of the dropped table " + name)
          .isEmpty();
      return Set.of();
    }
    TableMetadata now = load();
    Set<String> lost = new TreeSet<>(walk.needed(now));
    seenFiles = files();
    seenFiles.forEach(lost::remove);
    if (!lost.isEmpty()) {
      // A background run may have expired and collected them between the load and the listing.
      lost.retainAll(walk.needed(load()));
    }
    assertThat(lost).as("lost files of " + name).isEmpty();

    now.snapshots().stream()
        .filter(snapshot -> snapshot.parentId() != null)
        .forEach(snapshot -> parents.put(snapshot.snapshotId(), snapshot.parentId()));
    // The expiry may have come before or after the step's commit, so either state can allow it.
    Set<Long> broken = new HashSet<>(Sets.intersection(promised(seen), promised(now)));
    broken.removeIf(id -> now.snapshot(id) != null || removedByClient.contains(id));
    seen = now;
    return broken;
  }

  void checkNothingIsLeftOver() {
    assertThat(Sets.difference(new TreeSet<>(files()), walk.needed(load())))
        .as("files of %s that nothing needs", name)
        .isEmpty();
  }

  /** The snapshots of the last check that are tagged, among a branch's newest, or on no branch. */
  private Set<Long> promised(TableMetadata table) {
    Set<Long> onBranches = new HashSet<>();
    Set<Long> kept = new HashSet<>();
    for (SnapshotRef ref : table.refs().values()) {
      kept.add(ref.snapshotId());
      if (ref.isBranch()) {
        ancestors(ref).forEach(onBranches::add);
        ancestors(ref).limit(weakestInForce.keptOnEachBranch()).forEach(kept::add);
      }
    }
    return seen.snapshots().stream()
        .map(Snapshot::snapshotId)
        .filter(id -> kept.contains(id) || !onBranches.contains(id))
        .collect(toCollection(HashSet::new));
  }

  private Stream<Long> ancestors(SnapshotRef ref) {
    return Stream.iterate(ref.snapshotId(), id -> id != null, parents::get);
  }

  TableMetadata load() {
    var reply = lake.api().get(path()).ok().json();
    return TableMetadataParser.fromJson(
        reply.get("metadata-location").asText(), reply.get("metadata"));
  }
}
