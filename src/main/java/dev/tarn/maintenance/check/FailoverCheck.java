package dev.tarn.maintenance.check;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.admin.CatalogDao;
import dev.tarn.db.Database;
import dev.tarn.jobs.Job;
import dev.tarn.jobs.JobQueue;
import dev.tarn.storage.Storage;
import dev.tarn.storage.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The job that follows a hard failover, for each catalog. It releases the tables of which the
 * promoted standby has missed no commit, and logs the others.
 */
public record FailoverCheck(Database database, Storage storage, Executor storageCalls)
    implements JobQueue.Handler {
  private static final Logger LOG = LoggerFactory.getLogger(FailoverCheck.class);
  private static final Duration AFTER_OUTAGE = Duration.ofMinutes(1);

  @Override
  public Optional<Duration> run(Job job, int failures) {
    Log log = new Log();
    for (Catalog catalog : database.query(CatalogDao::all)) {
      if (!catalog.id().equals(job.catalog())) {
        continue;
      }
      if (catalog.settings().actsAsCaller()) {
        LOG.warn(
            "The tables of {} are held until someone with a Google token runs: tarn check --catch-up",
            catalog.name());
      } else {
        new RestoreCheck(database, storage, storageCalls, log).run(catalog);
      }
    }
    return log.metOutage ? Optional.of(AFTER_OUTAGE) : Optional.empty();
  }

  private static final class Log implements RestoreCheck.Report {
    boolean metOutage;

    @Override
    public void checked(Finding finding) {
      metOutage |= finding.state() == Finding.State.UNREADABLE;
      if (!finding.sound()) {
        LOG.warn("{} is held after the failover: {}", finding.resource(), finding.detail());
      }
    }

    @Override
    public void unknown(String metadataFile) {
      LOG.warn(
          "No table or view is in the folder of {}. To keep it, register it.",
          Text.quote(metadataFile));
    }

    @Override
    public void unlisted(String catalog, String problem) {
      LOG.warn("Cannot list the locations of {} after the failover: {}", catalog, problem);
    }
  }
}
