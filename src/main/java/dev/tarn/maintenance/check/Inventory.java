package dev.tarn.maintenance.check;

import static java.util.Objects.requireNonNull;

import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.catalog.CatalogName;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.NamespaceName;
import dev.tarn.catalog.Resolver;
import dev.tarn.db.Database;
import dev.tarn.db.Page;
import dev.tarn.maintenance.check.InventoryDao.Size;
import dev.tarn.storage.ConfinedFiles;
import dev.tarn.storage.Storage;
import dev.tarn.table.MetadataFile;
import dev.tarn.table.MetadataFiles;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.exceptions.ServiceFailureException;

/** Surveys tables: how large their metadata is, and whether storage agrees with their pointers. */
public record Inventory(
    Database database, Resolver resolver, Storage storage, Executor storageCalls) {
  /** Each entry costs a read and a listing, so that a page of these still comes back quickly. */
  private static final int MAX_CHECKS = 100;

  /** What storage holds for a pointer. */
  public enum State {
    OK,
    /**
     * Sound, but a later metadata file lies beside it: from after a backup, or from a failed
     * commit.
     */
    MOVED_ON,
    MISSING,
    OVERWRITTEN,
    UNREADABLE
  }

  /** The result of checking one table or view. */
  public record Finding(UUID id, String resource, State state, String detail) {}

  public Page<Size> tables(Caller caller, NamespaceName name, Page.Request page) {
    Namespace namespace = resolver.namespace(caller, name, Permission.TABLES_LIST);
    return page.of(database.query(sql -> InventoryDao.sizes(sql, namespace, page)), Size::name);
  }

  public Page<Finding> check(Caller caller, CatalogName name, Page.Request asked) {
    Page.Request request = new Page.Request(asked.after(), Math.min(asked.size(), MAX_CHECKS));
    Page<Entry> page =
        request.of(
            resolver.entries(caller, name, request, Permission.TABLES_GET),
            entry -> entry.id().toString());
    List<CompletableFuture<Finding>> checks =
        page.items().stream()
            .map(entry -> CompletableFuture.supplyAsync(() -> check(caller, entry), storageCalls))
            .toList();
    return new Page<>(checks.stream().map(CompletableFuture::join).toList(), page.resumeAfter());
  }

  private Finding check(Caller caller, Entry entry) {
    Finding finding = inspect(caller, entry);
    if (finding.state() == State.OK) {
      return finding;
    }
    // A commit since the pointer was read explains a later file, and a deleted one too.
    boolean overtaken =
        resolver
            .anyById(caller, entry.catalog().name(), entry.id())
            .filter(now -> now.version() == entry.version())
            .isEmpty();
    return overtaken ? new Finding(entry.id(), finding.resource(), State.OK, "") : finding;
  }

  private Finding inspect(Caller caller, Entry entry) {
    String location = entry.pointer().location();
    BiFunction<State, String, Finding> found =
        (state, detail) -> new Finding(entry.id(), entry.resource().name(), state, detail);
    try {
      ConfinedFiles files = entry.catalog().files(storage, caller, entry.claims());
      AtomicReference<String> latest = new AtomicReference<>(location);
      files.forEachSibling(
          location,
          sibling -> {
            String file = sibling.location();
            if (file.contains(".metadata.json")
                && MetadataFile.number(file) > MetadataFile.number(requireNonNull(latest.get()))) {
              latest.set(file);
            }
          });
      String later = location.equals(latest.get()) ? "" : "A later file is " + latest.get() + ".";
      try {
        MetadataFiles.readVerified(files, entry.pointer());
        return found.apply(later.isEmpty() ? State.OK : State.MOVED_ON, later);
      } catch (NotFoundException e) {
        return found.apply(State.MISSING, (location + " does not exist. " + later).strip());
      } catch (ServiceFailureException e) {
        return found.apply(
            State.OVERWRITTEN, (location + " has changed since its commit. " + later).strip());
      }
    } catch (RESTException e) {
      return found.apply(State.UNREADABLE, String.valueOf(e.getMessage()));
    }
  }
}
