package dev.tarn.table.commit;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CaseFormat;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.claim.Claims;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.table.LoadedMetadata;
import dev.tarn.table.MetadataFile;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.jspecify.annotations.Nullable;

/**
 * The next state of a table or view: checked, but not stored yet.
 *
 * @param verb what the audit trail calls it
 * @param summary what the history says of it
 * @param redescribes whether it may change the columns or the comment, which search indexes
 * @param write stores the file, unless it is already there
 * @param inspection the checks that read storage, run beside the write; null if there are none
 * @param discard removes the file again if it is known not to be committed
 * @param cleanUp runs once the database has committed
 */
record PreparedCommit(
    String verb,
    String summary,
    boolean redescribes,
    Claims.Plan claims,
    MetadataFile file,
    Runnable write,
    @Nullable Runnable inspection,
    Runnable discard,
    Runnable cleanUp) {
  static PreparedCommit unchanged(LoadedMetadata loaded) {
    return ofStoredFile(Claims.Plan.unchanged(loaded.entry()), loaded.file());
  }

  static PreparedCommit ofStoredFile(Claims.Plan claims, MetadataFile file) {
    return new PreparedCommit(
        "register", "register", true, claims, file, () -> {}, null, () -> {}, () -> {});
  }

  static PreparedCommit ofNewFile(
      Claims.Plan claims, MetadataFile file, ConfinedFiles files, List<MetadataUpdate> updates) {
    boolean creates = claims.entry().committed() == null;
    return new PreparedCommit(
        creates ? "create" : "commit",
        (creates
                ? Stream.concat(
                    Stream.of("create"),
                    updates.stream()
                        .filter(MetadataUpdate.AddSnapshot.class::isInstance)
                        .map(PreparedCommit::describe))
                : updates.stream().map(PreparedCommit::describe))
            .distinct()
            .limit(10)
            .collect(joining(", ")),
        updates.stream().anyMatch(PreparedCommit::changesDescription),
        claims,
        file,
        () -> file.storeIn(files),
        null,
        () -> files.deleteIfOwned(file.pointer().location()),
        () -> {});
  }

  private static String describe(MetadataUpdate update) {
    return update instanceof MetadataUpdate.AddSnapshot add
        ? "add-snapshot " + add.snapshot().snapshotId()
        : CaseFormat.UPPER_CAMEL.to(CaseFormat.LOWER_HYPHEN, update.getClass().getSimpleName());
  }

  private static boolean changesDescription(MetadataUpdate update) {
    return update instanceof MetadataUpdate.SetCurrentSchema
        || update instanceof MetadataUpdate.SetCurrentViewVersion
        || (update instanceof MetadataUpdate.SetProperties set
            && set.updated().containsKey("comment"))
        || (update instanceof MetadataUpdate.RemoveProperties remove
            && remove.removed().contains("comment"));
  }

  PreparedCommit inspecting(Runnable check) {
    return new PreparedCommit(
        verb, summary, redescribes, claims, file, write, check, discard, cleanUp);
  }

  PreparedCommit afterCommit(Runnable action) {
    return new PreparedCommit(
        verb, summary, redescribes, claims, file, write, inspection, discard, action);
  }

  Entry base() {
    return claims.entry();
  }

  boolean isChange() {
    return !file.pointer().equals(base().committed());
  }

  LoadedMetadata result() {
    Entry base = base();
    long version = base.version() + (isChange() ? 1 : 0);
    return new LoadedMetadata(
        new Entry(
            base.id(),
            base.kind(),
            base.namespace(),
            base.name(),
            version,
            claims.all(),
            file.pointer(),
            base.flags()),
        file);
  }
}
