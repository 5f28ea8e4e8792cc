package dev.tarn.server;

import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Resolver;
import dev.tarn.catalog.admin.CatalogDao;
import dev.tarn.concurrent.Threads;
import dev.tarn.db.Backup;
import dev.tarn.db.Database;
import dev.tarn.db.DatabaseUrl;
import dev.tarn.db.EmbeddedPostgres;
import dev.tarn.db.Page;
import dev.tarn.db.StartupException;
import dev.tarn.maintenance.check.Inventory;
import dev.tarn.maintenance.check.Inventory.Finding;
import dev.tarn.storage.Storage;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;

/** Backs up and restores a deployment's database, whether or not a server is running on it. */
public record Backups(StateSettings settings) {
  public void write(Path file, Backup.Progress progress) {
    if (settings.databaseUrl() == null && Files.notExists(settings.dataDir().postgres())) {
      throw new StartupException(
          "There is no database in "
              + settings.dataDir().path()
              + ". Give --data-dir or --database-url.");
    }
    withDatabase(url -> Backup.write(url, file, progress));
  }

  /** Restores a backup, then reports what storage holds for each of its tables and views. */
  public void restore(Path file, Backup.Progress progress, Consumer<Finding> report) {
    withDatabase(
        url -> {
          Backup.restore(url, file, progress);
          check(url, report);
        });
  }

  private void check(DatabaseUrl url, Consumer<Finding> report) {
    try (Database database = Database.open(url, "");
        Threads jobs = new Threads()) {
      Access access = new Access(database);
      Resolver resolver = new Resolver(database, access);
      Storage storage = settings.storage(new SimpleMeterRegistry());
      Inventory inventory = new Inventory(database, resolver, storage, jobs.pool("check", 16));
      for (Catalog catalog : database.query(CatalogDao::all)) {
        for (String after = ""; after != null; ) {
          Page<Finding> page =
              inventory.check(
                  Caller.ADMINISTRATOR, catalog.name(), new Page.Request(after, Page.MAX_SIZE));
          page.items().forEach(report);
          after = page.resumeAfter();
        }
      }
    }
  }

  private void withDatabase(Consumer<DatabaseUrl> work) {
    if (settings.databaseUrl() == null) {
      settings.dataDir().requireEmbeddedDatabase();
    }
    Optional<DatabaseUrl> running =
        Optional.ofNullable(settings.databaseUrl())
            .or(() -> EmbeddedPostgres.inUse(settings.dataDir().postgres()));
    if (running.isPresent()) {
      work.accept(running.get());
    } else {
      try (EmbeddedPostgres postgres = EmbeddedPostgres.start(settings.dataDir().postgres())) {
        work.accept(postgres.url());
      }
    }
  }
}
