package dev.tarn.cli.bench;

import com.google.common.base.Throwables;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Threads that each have a connection of their own. */
record Workers(Endpoint endpoint, int size) {
  /** Gives each member its number, and waits for all of them even if one fails. */
  <T> List<T> run(BiFunction<Integer, Wire, T> work) {
    List<CompletableFuture<T>> members =
        IntStream.range(0, size).mapToObj(number -> start(number, work)).toList();
    try {
      CompletableFuture.allOf(members.toArray(CompletableFuture<?>[]::new)).join();
    } catch (CompletionException e) {
      Throwables.throwIfUnchecked(Throwables.getCausalChain(e).get(1));
      throw e;
    }
    return members.stream().map(CompletableFuture::join).toList();
  }

  /** Shares the items out among the members. */
  <T, R> List<R> map(List<T> items, BiFunction<T, Wire, R> work) {
    return run(
            (number, wire) ->
                IntStream.iterate(number, i -> i < items.size(), i -> i + size)
                    .mapToObj(i -> work.apply(items.get(i), wire))
                    .toList())
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private <T> CompletableFuture<T> start(int number, BiFunction<Integer, Wire, T> work) {
    return CompletableFuture.supplyAsync(
        () -> {
          try (Wire wire = new Wire(endpoint)) {
            return work.apply(number, wire);
          }
        },
        task -> new Thread(task, "bench-" + number).start());
  }
}
