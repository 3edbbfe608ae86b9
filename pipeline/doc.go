// Package pipeline runs typed stages on bounded channels.
//
// A [Stream] describes work and starts none. [From] makes one, [Map] and
// [Stream.Then] add stages to it, and [Stream.Each] runs it. The package owns
// every goroutine and channel, so a stage is an ordinary function.
//
// What a caller can rely on:
//
//   - Order. Items leave a stage in the order they entered it, however many
//     workers it has.
//   - Back-pressure. A stage holds a few items a worker. A slow consumer makes
//     the source wait.
//   - Errors. An error travels down the stream in its item's place: Each delivers
//     every earlier item, then returns it. Which error comes back therefore does
//     not depend on timing. A panic in a source or stage comes back as an error.
//   - Cancellation. Once Each has an error or its context ends, the context given
//     to the source and the stages ends too.
//   - No leaks. Each returns only after every goroutine it started has ended.
//
// An item costs a few channel operations a stage, so pass batches when the work
// on one record is small.
package pipeline
