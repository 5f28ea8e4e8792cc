package dev.tarn.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Lake;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** Random histories of appends, new columns and specs, tags, expiries and roll-backs. */
class RollBackEditTest {
  @Test
  void returnsToAnyVersionAndLosesNothingOfToday() {
    int broughtBack = 0;
    for (int seed = 0; seed < 25; seed++) {
      Random random = new Random(seed);
      List<TableMetadata> versions = new ArrayList<>();
      TableMetadata now =
          TableMetadata.newTableMetadata(
              Lake.SCHEMA, PartitionSpec.unpartitioned(), "gs://lake/t", Map.of());
      for (int step = 1; step <= 30; step++) {
        now = stored(now, step);
        versions.add(now);
        if (random.nextInt(4) > 0) {
          now = change(now, step, random);
          continue;
        }
        TableMetadata then = versions.get(random.nextInt(versions.size()));
        RollBackEdit edit = new RollBackEdit(then, Set.of());
        broughtBack += edit.expiredIn(now).size();
        TableMetadata next = edit.applyTo(now);
        check("seed " + seed + ", step " + step, then, now, stored(next, 0));
        now = next;
      }
    }
    assertThat(broughtBack).isGreaterThan(10);
  }

  private static void check(String at, TableMetadata then, TableMetadata now, TableMetadata next) {
    assertThat(next.currentSnapshot()).as(at).isEqualTo(then.currentSnapshot());
    assertThat(next.schema().asStruct()).as(at).isEqualTo(then.schema().asStruct());
    assertThat(next.spec()).as(at).isEqualTo(then.spec());
    assertThat(next.lastSequenceNumber()).as(at).isEqualTo(now.lastSequenceNumber());
    assertThat(next.lastColumnId()).as(at).isEqualTo(now.lastColumnId());
    assertThat(next.lastAssignedPartitionId()).as(at).isEqualTo(now.lastAssignedPartitionId());
    assertThat(next.snapshots().containsAll(now.snapshots())).as(at).isTrue();
    assertThat(next.snapshots()).as(at).map(Snapshot::sequenceNumber).isSorted();
    now.refs().keySet().stream()
        .filter(ref -> !ref.equals("main"))
        .forEach(tag -> assertThat(next.ref(tag)).as(at).isEqualTo(now.ref(tag)));
    assertThat(next.statisticsFiles()).as(at).hasSameSizeAs(next.snapshots());
    Snapshot head = next.currentSnapshot();
    if (head != null) {
      assertThat(next.schemasById()).as(at).containsKey(head.schemaId());
      assertThat(next.snapshotLog().get(next.snapshotLog().size() - 1).snapshotId())
          .as(at)
          .isEqualTo(head.snapshotId());
    }
  }

  private static TableMetadata change(TableMetadata table, int step, Random random) {
    TableMetadata.Builder next = TableMetadata.buildFrom(table);
    Snapshot head = table.currentSnapshot();
    int choice = head == null ? 0 : random.nextInt(6);
    if (choice < 3) {
      next.setBranchSnapshot(append(table, step), "main")
          .setStatistics(new GenericStatisticsFile(step, "gs://lake/t/" + step, 4, 1, List.of()));
    } else if (choice == 3) {
      int id = table.lastColumnId() + 1;
      List<Types.NestedField> columns = new ArrayList<>(table.schema().columns());
      columns.add(Types.NestedField.optional(id, "c" + id, Types.LongType.get()));
      Schema schema = new Schema(columns);
      next.setCurrentSchema(schema, id)
          .setDefaultPartitionSpec(PartitionSpec.builderFor(schema).identity("c" + id).build());
    } else if (choice == 4) {
      next.setRef("tag" + step, SnapshotRef.tagBuilder(head.snapshotId()).build());
    } else {
      List<Long> heads = LiveFiles.heads(table).stream().map(Snapshot::snapshotId).toList();
      next.removeSnapshots(
          table.snapshots().stream().filter(old -> !heads.contains(old.snapshotId())).toList());
      // Never the highest id, which Iceberg would give out again.
      int highest = table.schemasById().keySet().stream().max(Integer::compare).orElseThrow();
      table.schemasById().keySet().stream()
          .filter(id -> id != highest && id != table.currentSchemaId())
          .filter(
              id -> heads.stream().noneMatch(kept -> id.equals(table.snapshot(kept).schemaId())))
          .forEach(id -> new MetadataUpdate.RemoveSchemas(Set.of(id)).applyTo(next));
    }
    return next.build();
  }

  private static Snapshot append(TableMetadata table, int id) {
    return SnapshotParser.fromJson(
        """
        {"snapshot-id": %d, "sequence-number": %d, "timestamp-ms": %d, "schema-id": %d,
         "summary": {"operation": "append"}, "manifest-list": "gs://lake/t/%d.avro"}
        """
            .formatted(
                id,
                table.nextSequenceNumber(),
                System.currentTimeMillis(),
                table.currentSchemaId(),
                id));
  }

  private static TableMetadata stored(TableMetadata table, int version) {
    return TableMetadataParser.fromJson(
        "gs://lake/t/" + version + ".metadata.json", TableMetadataParser.toJson(table));
  }
}
