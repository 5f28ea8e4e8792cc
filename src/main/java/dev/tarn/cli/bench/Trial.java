package dev.tarn.cli.bench;

import com.google.common.collect.Iterators;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hc.core5.http.ClassicHttpRequest;

/**
 * A workload that is set up, and can be run any number of times. Each connection sends its next
 * request when the last is answered.
 */
public final class Trial {
  public static final long DEFAULT_REQUESTS = 10_000_000;
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(50);

  /** What one connection does again and again. */
  interface Step {
    /** Returns the reply to the request that is measured, or to one that failed before it. */
    Reply take(KeepAliveClient client) throws IOException;
  }

  private final Endpoint endpoint;
  private final Runnable checkNotStopped;
  private final List<? extends Step> steps;

  Trial(Sandbox sandbox, List<? extends Step> oneForEachConnection) {
    this(sandbox.endpoint(), sandbox::checkNotStopped, oneForEachConnection);
  }

  private Trial(
      Endpoint endpoint, Runnable checkNotStopped, List<? extends Step> oneForEachConnection) {
    this.endpoint = endpoint;
    this.checkNotStopped = checkNotStopped;
    this.steps = oneForEachConnection;
  }

  /** Reads paths under the catalog's prefix in rotation, each connection from its own start. */
  public static Trial reading(Sandbox sandbox, List<String> paths, int connections) {
    return new Trial(
        sandbox,
        readers(
            sandbox.endpoint(),
            paths.stream().map(sandbox.prefix()::concat).toList(),
            connections));
  }

  /** The same with paths under the URI, for a catalog that takes no sandbox. */
  public static Trial reading(Endpoint endpoint, List<String> paths, int connections) {
    return new Trial(endpoint, () -> {}, readers(endpoint, paths, connections));
  }

  private static List<Step> readers(Endpoint endpoint, List<String> paths, int connections) {
    List<ClassicHttpRequest> requests = paths.stream().map(endpoint::get).toList();
    return IntStream.range(0, connections)
        .<Step>mapToObj(
            number -> {
              Iterator<ClassicHttpRequest> next = Iterators.cycle(requests);
              Iterators.advance(next, number * requests.size() / connections);
              return client -> client.send(next.next());
            })
        .toList();
  }

  /** Ends with the duration, or when each connection has sent that many requests after warm-up. */
  public Result run(Duration warmup, Duration duration, long requests) {
    long start = System.nanoTime() + warmup.toNanos();
    long end = start + duration.toNanos();
    List<Measurements> perThread =
        new Workers(endpoint, steps.size())
            .run((number, client) -> repeat(steps.get(number), client, start, end, requests));
    long nanos = Math.min(duration.toNanos(), System.nanoTime() - start);
    Measurements total = new Measurements();
    perThread.forEach(total::addAll);
    return total.over(nanos);
  }

  private Measurements repeat(
      Step step, KeepAliveClient client, long start, long end, long requests) {
    Measurements measured = new Measurements();
    long sent = 0;
    for (long now = System.nanoTime(); now - end < 0 && sent < requests; ) {
      checkNotStopped.run();
      try {
        Reply reply = step.take(client);
        now = System.nanoTime();
        if (!reply.isOk() && !reply.isConflict()) {
          measured.addError("HTTP " + reply.status());
        } else if (now - start >= 0) {
          measured.add(reply, now - end < 0);
        }
      } catch (IOException e) {
        measured.addError(e instanceof SocketTimeoutException ? "timeout" : "connection");
        Uninterruptibles.sleepUninterruptibly(PAUSE_AFTER_FAILURE);
        now = System.nanoTime();
      }
      sent += now - start >= 0 ? 1 : 0;
    }
    return measured;
  }
}
