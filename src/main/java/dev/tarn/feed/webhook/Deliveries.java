package dev.tarn.feed.webhook;

import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import dev.tarn.concurrent.Threads;
import dev.tarn.db.Activation;
import dev.tarn.db.Database;
import dev.tarn.feed.ChangeFeed;
import dev.tarn.feed.ChangeWatch;
import dev.tarn.feed.Event;
import dev.tarn.jobs.Job;
import dev.tarn.jobs.JobDao;
import dev.tarn.jobs.JobQueue;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.ServiceUnavailableException;

/**
 * Delivers events. Each webhook has a position in the change log, and a job that sends what follows
 * it, one event at a time. A commit does nothing for webhooks, so no receiver can slow it.
 */
public final class Deliveries {
  private static final int BATCH = 200;

  /** After this long a job starts afresh, so that it heeds a revoked role or a new secret. */
  private static final Duration TURN = Duration.ofSeconds(1);

  private static final Optional<Duration> GO_ON = Optional.of(Duration.ZERO);

  private final Database database;
  private final ChangeFeed feed;
  private final ChangeWatch watch;
  private final JobQueue queue;
  private final Sender sender;
  private final Supplier<Boolean> anyWebhooks;

  /** Where the log ended when jobs were last queued. Only the thread that does so uses it. */
  private long queuedThrough = -1;

  public Deliveries(ChangeFeed feed, ChangeWatch watch, JobQueue queue, Sender sender) {
    this.database = feed.database();
    this.feed = feed;
    this.watch = watch;
    this.queue = queue;
    this.sender = sender;
    this.anyWebhooks =
        Suppliers.memoizeWithExpiration(
            () -> database.query(sql -> WebhookDao.any(sql) && Activation.isActive(sql)),
            Duration.ofSeconds(1));
  }

  public void start(Threads threads) {
    queue.register(Webhook.JOB_KIND, 1, this::run);
    threads.every(ChangeWatch.PAUSE, "watch-webhooks", this::queueThoseBehind);
  }

  private void queueThoseBehind() {
    if (!anyWebhooks.get() || !database.isPrimary()) {
      queuedThrough = -1;
      return;
    }
    watch.number();
    long last = feed.log().bounds().lastPosition();
    if (last == queuedThrough) {
      return;
    }
    List<Job> jobs = database.query(WebhookDao::behind).stream().map(Webhook::job).toList();
    if (!jobs.isEmpty()) {
      database.transact(sql -> jobs.forEach(job -> JobDao.enqueue(sql, job, Duration.ZERO)));
      jobs.forEach(queue::wake);
    }
    queuedThrough = last;
  }

  /** Ends a webhook's back-off, because the cause of its failures may be gone. */
  void retryNow(Webhook webhook) {
    Job job = Webhook.job(webhook.id());
    database.transact(sql -> JobDao.endBackOff(sql, job));
    queue.wake(job);
  }

  private Optional<Duration> run(Job job, int unusedFailures) {
    Optional<Webhook> found = database.query(sql -> WebhookDao.find(sql, job.subject()));
    if (found.isEmpty() || !database.query(Activation::isActive)) {
      return Optional.empty();
    }
    Webhook webhook = found.get();
    try {
      return deliver(
          webhook,
          feed.read(
              webhook.creator(),
              webhook.catalog(),
              webhook.namespace(),
              webhook.position(),
              BATCH));
    } catch (ChangeFeed.CursorGoneException expired) {
      database.transact(sql -> WebhookDao.skipExpired(sql, webhook.id()));
      return GO_ON;
    }
  }

  private Optional<Duration> deliver(Webhook webhook, ChangeFeed.Batch batch) {
    Stopwatch turn = Stopwatch.createStarted();
    long position = webhook.position();
    for (Event event : batch.events()) {
      Optional<String> failure = sender.send(webhook, CloudEvent.of(webhook, event));
      if (failure.isPresent() && position == webhook.position()) {
        throw new ServiceUnavailableException("%s", failure.get());
      }
      // A run that has delivered something counts as a success, which resets the back-off.
      if (failure.isPresent()
          || !advance(webhook, position, event.position(), true)
          || turn.elapsed().compareTo(TURN) > 0) {
        return GO_ON;
      }
      position = event.position();
    }
    boolean lostRace =
        position < batch.through() && !advance(webhook, position, batch.through(), false);
    return batch.more() || lostRace ? GO_ON : Optional.empty();
  }

  private boolean advance(Webhook webhook, long from, long to, boolean delivered) {
    return database.inTransaction(
        sql -> WebhookDao.advance(sql, webhook.id(), from, to, delivered));
  }
}
