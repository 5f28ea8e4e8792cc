package dev.tarn.http;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import dev.tarn.access.Access;
import dev.tarn.access.Caller;
import dev.tarn.access.identity.Authenticator;
import dev.tarn.db.Database;
import dev.tarn.db.OverloadedException;
import io.javalin.http.Context;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Takes a request through authentication and the limits to its route, and sends the reply. */
public final class Dispatcher {
  private static final String REQUEST_ID = "X-Request-Id";
  private static final Pattern SAFE_ID = Pattern.compile("[\\w.:-]{1,64}");

  private final Router router;
  private final Authenticator authenticator;
  private final Access access;
  private final Database database;
  private final Idempotency idempotency;
  private final RateLimit rateLimit;
  private final MeterRegistry metrics;
  private final ConcurrencyLimiter lanes = new ConcurrencyLimiter();
  private final IdentityHashMap<Route, Map<Integer, Timer>> timers = new IdentityHashMap<>();

  public Dispatcher(
      List<Route> routes,
      Authenticator authenticator,
      Access access,
      Database database,
      int requestsPerSecond,
      MeterRegistry metrics) {
    this.router = new Router(routes);
    this.authenticator = authenticator;
    this.access = access;
    this.database = database;
    this.idempotency = new Idempotency(database);
    this.rateLimit = new RateLimit(requestsPerSecond);
    this.metrics = metrics;
    Stream.concat(routes.stream(), Stream.of(Router.UNKNOWN))
        .forEach(route -> timers.put(route, new ConcurrentHashMap<>()));
  }

  /** Serves a request. If it has to wait for its turn, it resumes on the given executor. */
  void handle(Context context, Executor threads) {
    CompletableFuture<Void> rest = new Exchange(context, threads, null).start();
    if (!rest.isDone()) {
      context.future(() -> rest);
    }
  }

  /** The state of one request while it is served. */
  private final class Exchange {
    private final long started = System.nanoTime();
    private final Context context;
    private final String path;
    private final String id;
    private final Router.Match match;
    private @Nullable Caller known;
    private boolean holdsGrant;

    private final Executor threads;

    /** The work that goes on after the request's own thread has returned. */
    private CompletableFuture<Void> pending = CompletableFuture.completedFuture(null);

    private volatile CompletableFuture<Void> heldAnswer = CompletableFuture.completedFuture(null);

    /** Set if the request has been suspended, and this exchange goes on with it. */
    private final Request.@Nullable Suspension resumed;

    Exchange(Context context, Executor threads, Request.@Nullable Suspension resumed) {
      this.resumed = resumed;
      this.threads = threads;
      this.context = context;
      this.path = context.req().getRequestURI();
      String given = Strings.nullToEmpty(context.header(REQUEST_ID));
      this.id =
          SAFE_ID.matcher(given).matches()
              ? given
              : HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
      // Google's Java client cannot send PATCH, so it sends a POST with an override header.
      String method = context.req().getMethod();
      boolean patches =
          method.equals("POST")
              && "PATCH".equalsIgnoreCase(context.header("X-HTTP-Method-Override"));
      this.match = router.match(patches ? "PATCH" : method, path);
    }

    /** Returns the work that goes on after this thread has returned. */
    CompletableFuture<Void> start() {
      guarded(
          () -> {
            if (match.route().traits().contains(Route.Trait.NEEDS_NO_TOKEN)) {
              run(null);
              return;
            }
            Caller caller = authenticate().inRequest(id, null);
            known = caller;
            if (resumed == null) {
              rateLimit.admit(caller);
            }
            holdsGrant = access.hasAnyGrant(caller);
            String lane = lane();
            CompletableFuture<Boolean> turn = lanes.enter(lane);
            if (turn.isDone()) {
              runInLane(caller, lane, turn.join());
            } else {
              pending =
                  turn.thenAcceptAsync(
                      admitted -> guarded(() -> runInLane(caller, lane, admitted)), threads);
            }
          });
      return pending.thenCompose(ran -> heldAnswer);
    }

    /**
     * Each catalog has one lane for reads and one for writes, so that reads do not wait behind
     * commits. Callers who hold no role share one lane, so that they can delay nobody else.
     */
    private String lane() {
      return holdsGrant
          ? match.parameters().get("project")
              + "/"
              + match.parameters().get("catalog")
              + "/"
              + match.route().writes()
          : "";
    }

    private Caller authenticate() {
      Route.Site site = match.route().site();
      if (site != null) {
        return site.identify(new Visit(context.req()));
      }
      String token =
          Request.authorization(context.req(), "Bearer")
              .orElseThrow(
                  () ->
                      new NotAuthorizedException(
                          "This request has no token. Send 'Authorization: Bearer TOKEN', or set your engine's catalog property 'token'."));
      return authenticator.authenticate(token);
    }

    private void runInLane(Caller caller, String lane, boolean admitted) {
      if (!admitted) {
        throw new OverloadedException("Too many requests are waiting for this catalog.");
      }
      try {
        run(caller);
      } finally {
        lanes.leave(lane);
      }
    }

    private void run(@Nullable Caller caller) {
      if (match.route().writes()) {
        database.requirePrimary();
      } else if (caller != null && !match.route().traits().contains(Route.Trait.FAILS_OVER)) {
        database.requireCurrent();
      }
      Reply reply;
      try (RequestBody body = new RequestBody(context.req(), holdsGrant)) {
        Request request = new Request(context.req(), match.parameters(), body, caller);
        reply =
            resumed == null
                ? idempotency.handle(match.route(), request)
                : resumed.next().apply(request);
      }
      Request.takeSuspension(context.req()).ifPresentOrElse(this::resumeLater, () -> send(reply));
    }

    private void resumeLater(Request.Suspension suspension) {
      heldAnswer =
          suspension
              .signal()
              .handle((value, failure) -> suspension)
              .thenComposeAsync(due -> new Exchange(context, threads, due).start(), threads);
    }

    private void guarded(Runnable step) {
      try (var logged = MDC.putCloseable("request", id)) {
        try {
          step.run();
        } catch (RuntimeException | Error failure) {
          if (context.res().isCommitted()) {
            throw failure;
          }
          context.res().reset();

          Route.Site site = match.route().site();
          send(
              site == null
                  ? Errors.of(failure, match.route(), path).reply()
                  : site.show(new Visit(context.req()), known, failure));
        }
      }
    }

    private void send(Reply reply) {
      long hold = Request.holdOf(context.req()).toMillis();
      if (hold == 0) {
        sendNow(reply);
      } else {
        heldAnswer =
            CompletableFuture.runAsync(
                () -> sendNow(reply),
                CompletableFuture.delayedExecutor(hold, TimeUnit.MILLISECONDS, threads));
      }
    }

    private void sendNow(Reply reply) {
      context.status(reply.status());
      context.contentType("application/json");
      // No proxy may cache a reply: it depends on the caller, and may hold credentials.
      context.header("Cache-Control", "no-store");
      context.header(REQUEST_ID, id);
      reply.headers().forEach(context::header);
      Reply.Content content = reply.content();
      try {
        if (content != null) {
          content.writeTo(context.res().getOutputStream());
        }
      } catch (IOException clientLeft) {
        // The client has disconnected, so there is nobody to report this to.
      }
      requireNonNull(timers.get(match.route()))
          .computeIfAbsent(reply.status(), this::newTimer)
          .record(System.nanoTime() - started, TimeUnit.NANOSECONDS);
    }

    private Timer newTimer(int status) {
      return Timer.builder("tarn.requests")
          .tags("route", match.route().toString(), "status", Integer.toString(status))
          .serviceLevelObjectives(
              LongStream.of(1, 5, 25, 100, 500, 2500)
                  .mapToObj(Duration::ofMillis)
                  .toArray(Duration[]::new))
          .register(metrics);
    }
  }
}
