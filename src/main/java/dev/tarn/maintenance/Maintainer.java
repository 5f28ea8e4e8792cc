package dev.tarn.maintenance;

import com.google.common.collect.Comparators;
import dev.tarn.access.Caller;
import dev.tarn.access.Permission;
import dev.tarn.access.audit.AuditDao;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.EntryName;
import dev.tarn.catalog.Kind;
import dev.tarn.catalog.Resolver;
import dev.tarn.change.EntryStateDao;
import dev.tarn.concurrent.Threads;
import dev.tarn.db.Database;
import dev.tarn.jobs.Job;
import dev.tarn.jobs.JobDao;
import dev.tarn.jobs.JobQueue;
import dev.tarn.table.LoadedMetadata;
import dev.tarn.table.TableManagement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a table's tasks, one after the other, as one job. A table has that job while a policy or its
 * own properties ask for anything, and the job comes due soon after each change.
 */
public final class Maintainer {
  /** Passes a change of policy on to the jobs of the tables below it. */
  static final String POLICY_JOB = "apply-policy";

  /** Runs the tasks that wait for an engine, so that a slow one holds up no other task. */
  public static final String ENGINE_JOB = "compact";

  /** A table that keeps changing is looked at this often. */
  static final Duration AFTER_CHANGE = Duration.ofSeconds(10);

  private static final Duration LONGEST_SLEEP = Duration.ofDays(1);
  private static final Duration AFTER_OBSTACLE = Duration.ofHours(1);
  private static final Duration REQUEST_WAIT = Duration.ofMinutes(1);

  /**
   * What a request for maintenance did.
   *
   * @param done false if the work goes on in the background
   * @param skipped why nothing was done; empty if nothing stands in the way
   */
  public record Report(boolean done, String skipped, List<Run> runs) {}

  /**
   * How a table is maintained, and its latest runs, newest first.
   *
   * @param job null if no work is planned; that of compaction if only that one is running or
   *     failing
   */
  public record Status(boolean maintained, JobDao.@Nullable Status job, List<Run> runs) {}

  /**
   * Hears when a pass over a table's tasks begins. The obstacle is empty if nothing stood in the
   * way.
   */
  public interface Listener {
    void beforeMaintenance(UUID table, String obstacle);
  }

  private final Database database;
  private final Resolver resolver;
  private final JobQueue queue;
  private final MaintainedTable.Reader tables;
  private final List<Task> tasks;
  private final List<Task> engineTasks;
  private final Listener listener;
  private final Set<UUID> writersCleaning = ConcurrentHashMap.newKeySet();

  public Maintainer(
      Database database,
      Resolver resolver,
      JobQueue queue,
      MaintainedTable.Reader tables,
      List<Task> tasks,
      List<Task> engineTasks,
      Listener listener) {
    this.listener = listener;
    this.database = database;
    this.resolver = resolver;
    this.queue = queue;
    this.tables = tables;
    this.tasks = tasks;
    this.engineTasks = engineTasks;
    queue.register(
        TableManagement.JOB,
        2,
        (job, failures) -> new Round(Mode.BACKGROUND, tasks).run(Caller.TARN, job.subject()));
    queue.register(POLICY_JOB, 1, (job, failures) -> applyPolicy(job));
    queue.register(
        ENGINE_JOB,
        2,
        (job, failures) -> new Round(Mode.BACKGROUND, engineTasks).run(Caller.TARN, job.subject()));
  }

  public static Job engineJob(Entry table) {
    return new Job(ENGINE_JOB, table.catalog().id(), table.id());
  }

  /** Runs all that is due now, and waits up to a minute for it. */
  public Report maintain(Caller caller, EntryName name, boolean dryRun) {
    Entry table = resolver.entry(caller, Kind.TABLE, name, Permission.TABLES_UPDATE_DATA);
    PolicyTarget.of(table).requireServerIdentity("maintain a table");
    Mode mode = dryRun ? Mode.DRY_RUN : Mode.NOW;
    Round own = new Round(mode, tasks);
    Round onEngine = new Round(mode, engineTasks);
    if (!dryRun) {
      database.transact(
          sql -> AuditDao.record(sql, caller, "tables.maintain", table.resource(), ""));
    }
    boolean done =
        Threads.join(
            own.start(TableManagement.job(table))
                .thenCompose(
                    nothing ->
                        engineTasks.isEmpty()
                            ? CompletableFuture.<Void>completedFuture(null)
                            : onEngine.start(engineJob(table)))
                .thenApply(nothing -> true)
                .completeOnTimeout(false, REQUEST_WAIT.toMillis(), TimeUnit.MILLISECONDS));
    return new Report(
        done, own.skipped, Stream.concat(own.runs.stream(), onEngine.runs.stream()).toList());
  }

  public Status status(Caller caller, EntryName name) {
    Entry table = resolver.entry(caller, Kind.TABLE, name, Permission.TABLES_GET);
    return database.query(
        sql ->
            new Status(
                table.flags().maintained(),
                Stream.of(TableManagement.job(table), engineJob(table))
                    .flatMap(job -> JobDao.status(sql, job).stream())
                    .max(
                        Comparator.comparing(JobDao.Status::running)
                            .thenComparing(JobDao.Status::failures))
                    .orElse(null),
                MaintenanceDao.runs(sql, table.id())));
  }

  /**
   * In end-user mode only a writer's own token can delete the metadata files that their table gives
   * up.
   */
  public void afterCommit(Caller caller, LoadedMetadata committed) {
    Entry table = committed.entry();
    if (table.catalog().settings().actsAsCaller()
        && TableManagement.flag(
                tables.metadataFiles().parse(committed.file()).properties(),
                TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED)
            .orElse(false)
        && writersCleaning.add(table.id())) {
      var unused =
          queue
              .runNow(
                  TableManagement.job(table),
                  (job, failures) -> new Round(Mode.NOW, tasks).run(caller, table.id()))
              .whenComplete((nothing, failure) -> writersCleaning.remove(table.id()));
    }
  }

  private Optional<Duration> applyPolicy(Job job) {
    for (UUID after = new UUID(0, 0); ; ) {
      UUID from = after;
      List<UUID> batch =
          database.query(
              sql -> MaintenanceDao.tablesIn(sql, job.catalog(), job.subject(), from, 5000));
      if (batch.isEmpty()) {
        return Optional.empty();
      }
      database.transact(
          sql -> {
            MaintenanceDao.endPauses(sql, batch);
            MaintenanceDao.request(sql, batch, Duration.ZERO);
          });
      after = batch.get(batch.size() - 1);
    }
  }

  private boolean isWanted(MaintainedTable table) {
    return table.maintained()
        || TableManagement.isSwitched(Map.of(), table.metadata().properties())
        || database.query(sql -> MaintenanceDao.hasRetention(sql, table.entry().resource()));
  }

  private enum Mode {
    BACKGROUND,
    NOW,
    DRY_RUN
  }

  /** One pass over a table's tasks. One that fails does not stop those after it. */
  private final class Round {
    private final Mode mode;
    private final List<Task> tasks;
    private final List<Run> runs = new CopyOnWriteArrayList<>();
    private final List<Instant> dueTimes = new ArrayList<>();
    private volatile String skipped = "";
    private @Nullable RuntimeException failure;

    Round(Mode mode, List<Task> tasks) {
      this.mode = mode;
      this.tasks = tasks;
    }

    /** Takes the job's turn for a request, unless that request is long gone by then. */
    CompletableFuture<Void> start(Job job) {
      return queue
          .runNow(
              job,
              (leased, failures) -> run(Caller.TARN, job.subject()),
              Instant.now().plus(REQUEST_WAIT.multipliedBy(2)))
          .exceptionally(
              thrown -> {
                // A task that failed says so in its run.
                if (runs.stream().allMatch(run -> run.error().isEmpty())) {
                  throw new CompletionException(thrown.getCause());
                }
                return null;
              });
    }

    Optional<Duration> run(Caller caller, UUID id) {
      Map<String, Instant> pauses =
          mode == Mode.BACKGROUND
              ? database.query(sql -> MaintenanceDao.pauses(sql, id))
              : Map.of();
      MaintainedTable table = tables.read(caller, id).orElse(null);
      if (table != null && table.maintained() != table.entry().flags().maintained()) {
        boolean maintained = table.maintained();
        database.transact(
            sql -> EntryStateDao.setFlag(sql, id, EntryStateDao.Flag.MAINTAINED, maintained));
      }
      listener.beforeMaintenance(id, table == null ? "" : table.obstacle());
      for (Task task : tasks) {
        if (table == null) {
          return Optional.empty();
        }
        if (!table.obstacle().isEmpty()) {
          skipped = table.obstacle();
          return isWanted(table) ? Optional.of(AFTER_OBSTACLE) : Optional.empty();
        }
        if (pauses.containsKey(task.name())) {
          dueTimes.add(pauses.get(task.name()));
        } else if (attempt(task, table)) {
          table = tables.again(table).orElse(null);
        }
      }
      if (failure != null) {
        throw failure;
      }
      // A dry run has taken the job's turn without doing its work.
      return mode == Mode.DRY_RUN
          ? Optional.of(AFTER_CHANGE)
          : dueTimes.stream()
              .min(Comparator.naturalOrder())
              .map(
                  due ->
                      Duration.between(
                          Instant.now(), Comparators.min(due, Instant.now().plus(LONGEST_SLEEP))));
    }

    /** Returns whether the table may have changed. */
    private boolean attempt(Task task, MaintainedTable table) {
      Instant start = Instant.now();
      Task.Result result = Task.Result.NOTHING;
      String error = "";
      try {
        result = task.run(table, mode == Mode.DRY_RUN);
      } catch (CommitFailedException lostToAWriter) {
        dueTimes.add(start.plus(AFTER_CHANGE));
        return true;
      } catch (RuntimeException e) {
        if (failure != null && failure != e) {
          // Only the last failure is thrown, and the log needs them all.
          e.addSuppressed(failure);
        }
        failure = e;
        error = JobQueue.describe(e);
      }
      Optional.ofNullable(result.nextDue()).ifPresent(dueTimes::add);
      Run run =
          new Run(
              task.name(),
              start,
              Instant.now(),
              result.count(),
              result.bytes(),
              result.summary(),
              error);
      boolean notable = run.count() > 0 || !error.isEmpty();
      if (notable) {
        runs.add(run);
      }
      Duration pause = error.isEmpty() ? task.pauseAfter(table, run.overhead()) : Duration.ZERO;
      boolean rests = pause.compareTo(AFTER_CHANGE) > 0;
      if (mode != Mode.DRY_RUN && (notable || rests)) {
        database.transact(
            sql -> {
              if (notable) {
                MaintenanceDao.record(sql, table.entry().id(), run);
              }
              if (rests) {
                MaintenanceDao.pause(sql, table.entry().id(), task.name(), pause);
              }
            });
      }
      return notable || rests;
    }
  }
}
