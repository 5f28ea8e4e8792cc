package dev.tarn.cli.bench;

import com.google.common.collect.Iterators;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A workload that is set up, and can be run any number of times. Each connection sends its next
 * request when the last is answered.
 */
public final class Trial {
  public static final long DEFAULT_REQUESTS = 10_000_000;
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMillis(50);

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
    List<byte[]> requests = paths.stream().map(endpoint::get).toList();
    return IntStream.range(0, connections)
        .<Step>mapToObj(
            number -> {
              Iterator<byte[]> next = Iterators.cycle(requests);
              Iterators.advance(next, number * requests.size() / connections);
              return wire -> wire.send(next.next());
            })
        .toList();
  }

  /** Ends with the duration, or when each connection has sent that many requests after warm-up. */
  public Result run(Duration warmup, Duration duration, long requests) {
    long start = System.nanoTime() + warmup.toNanos();
    long end = start + duration.toNanos();
    List<Tally> tallies =
        new Workers(endpoint, steps.size())
            .run((number, wire) -> repeat(steps.get(number), wire, start, end, requests));
    long nanos = Math.min(duration.toNanos(), System.nanoTime() - start);
    Tally total = new Tally();
    tallies.forEach(total::addAll);
    return total.over(nanos);
  }

  private Tally repeat(Step step, Wire wire, long start, long end, long requests) {
    Tally tally = new Tally();
    long sent = 0;
    for (long now = System.nanoTime(); now - end < 0 && sent < requests; ) {
      checkNotStopped.run();
      try {
        Reply reply = step.take(wire);
        now = System.nanoTime();
        if (!reply.isOk() && !reply.isConflict()) {
          tally.addError("HTTP " + reply.status());
        } else if (now - start >= 0) {
          tally.add(reply, now - end < 0);
        }
      } catch (IOException e) {
        tally.addError(e instanceof SocketTimeoutException ? "timeout" : "connection");
        Uninterruptibles.sleepUninterruptibly(PAUSE_AFTER_FAILURE);
        now = System.nanoTime();
      }
      sent += now - start >= 0 ? 1 : 0;
    }
    return tally;
  }
}
