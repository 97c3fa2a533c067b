        let low$ = sum_row(low_words(row$)); // for each row
        let beside_low = exchange(thread, 0u, low0, low_last);
        let next_low$ = next_pair(row$.low, row$+1.low, low$-1, low$, low$+1, low$+2); // for each pair
        let high$ = sum_row(high_words(row$)); // for each row
        let beside_high = exchange(thread, 1u, high0, high_last);
        let next_high$ = next_pair(row$.high, row$+1.high, high$-1, high$, high$+1, high$+2); // for each pair
        row$ = Row(next_low$.upper, next_high$.upper); // for each pair
        row$+1 = Row(next_low$.lower, next_high$.lower); // for each pair
