package dev.tarn.cli.bench;

import com.fasterxml.jackson.databind.PropertyNamingStrategies.KebabCaseStrategy;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import java.util.SortedMap;

/**
 * What a trial measured. Rate, latencies and size are those of accepted requests.
 *
 * @param errors by kind, with those of the warm-up
 */
@JsonNaming(KebabCaseStrategy.class)
public record Result(
    long accepted,
    double perSecond,
    double p50Ms,
    double p99Ms,
    long replyBytes,
    long conflicts,
    SortedMap<String, Long> errors) {}
