// RUN: ng-opt %s --split-input-file --verify-diagnostics=only-expected

func.func @shapes_differ(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  // expected-error @+1 {{axis 1 of operand 1 must have size 3, but has size 4}}
  %0 = ng.add %x, %y : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @ranks_differ(%x: tensor<2x3xf32>, %y: tensor<3xf32>) {
  // expected-error @+1 {{operand 1 must have rank 2, but has rank 1}}
  %0 = ng.add %x, %y : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @element_types_differ(%x: tensor<2x3xf32>, %y: tensor<2x3xf64>) {
  // expected-error @+1 {{operands must share one element type, but have f32 and f64}}
  %0 = ng.less %x, %y : (tensor<2x3xf32>, tensor<2x3xf64>) -> tensor<2x3xi1>
  return
}

// -----

func.func @arithmetic_on_booleans(%x: tensor<2xi1>) {
  // expected-error @+1 {{must be tensor of numeric values}}
  %0 = ng.add %x, %x : tensor<2xi1>
  return
}

// -----

func.func @logic_on_floats(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{must be tensor of 1-bit signless integer or integer values}}
  %0 = ng.and %x, %x : tensor<2x3xf32>
  return
}

// -----

func.func @wrong_result(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{are incompatible with return type}}
  %0 = ng.abs %x : (tensor<2x3xf32>) -> tensor<2x3xf64>
  return
}

// -----

func.func @select_branches_differ(%c: tensor<i1>, %x: tensor<f32>, %y: tensor<i32>) {
  // expected-error @+1 {{operands must share one element type}}
  %0 = ng.select %c, %x, %y : tensor<i1>, (tensor<f32>, tensor<i32>) -> tensor<f32>
  return
}

// -----

func.func @not_a_permutation(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{permutation [0, 0] must name each of the 2 axes once}}
  %0 = ng.transpose %x [0, 0] : tensor<2x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @reshape_count(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot reshape 6 elements to a shape that has 7}}
  %0 = ng.reshape %x [7] : tensor<2x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @negative_size(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{shape must be at least 0, but one entry is -2}}
  %0 = ng.reshape %x [-2, -3] : tensor<2x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @too_many_elements() {
  // expected-error @+1 {{the result has too many elements}}
  %0 = ng.iota [1000000000, 1000000000] axis 0 : tensor<*xf32>
  return
}

// -----

func.func @iota_axis() {
  // expected-error @+1 {{axis 1 is out of range for rank 1}}
  %0 = ng.iota [2] axis 1 : tensor<*xf32>
  return
}

// -----

func.func @broadcast_stretches(%x: tensor<1xf32>) {
  // expected-error @+1 {{axis 1 has size 3, but the input gives it 1}}
  %0 = ng.broadcast %x [2, 3] axes [0] : tensor<1xf32> -> tensor<*xf32>
  return
}

// -----

func.func @slice_past_the_end(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{the slice ends at 4 on axis 1, which has size 3}}
  %0 = ng.slice %x offsets [0, 1] sizes [2, 2] strides [1, 2] : tensor<2x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @slice_stride(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{strides [1, 0] must be at least 1}}
  %0 = ng.slice %x offsets [0, 0] sizes [1, 1] strides [1, 0] : tensor<2x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @slice_lists_differ(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{there are 2 offsets, but 1 sizes}}
  %0 = ng.slice %x offsets [0, 0] sizes [1] strides [1, 1] : tensor<2x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @update_past_the_end(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{the slice ends at 3 on axis 0, which has size 2}}
  %0 = ng.replace_slice %x, %x offsets [1, 0] strides [1, 1] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @concat_of_nothing() {
  // expected-error @+1 {{needs at least one input}}
  %0 = ng.concat axis 0 : () -> tensor<*xf32>
  return
}

// -----

func.func @concat_sizes(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  // expected-error @+1 {{inputs have sizes 3 and 4 on axis 1}}
  %0 = ng.concat %x, %y axis 0 : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @pad_value(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{value must have rank 0, but has rank 2}}
  %0 = ng.pad %x, %x below [0, 0] above [0, 0] interior [0, 0] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @pad_list_length(%x: tensor<2x3xf32>, %v: tensor<f32>) {
  // expected-error @+1 {{below [0] must have 2 entries}}
  %0 = ng.pad %x, %v below [0] above [0, 0] interior [0, 0] : (tensor<2x3xf32>, tensor<f32>) -> tensor<*xf32>
  return
}

// -----

func.func @pad_too_large(%x: tensor<2x3xf32>, %v: tensor<f32>) {
  // expected-error @+1 {{is too large}}
  %0 = ng.pad %x, %v below [0, 1000000000000000] above [0, 0] interior [0, 0] : (tensor<2x3xf32>, tensor<f32>) -> tensor<*xf32>
  return
}

// -----

func.func @pad_crops_too_much(%x: tensor<2x3xf32>, %v: tensor<f32>) {
  // expected-error @+1 {{cropping must leave a size of 0, not -1}}
  %0 = ng.pad %x, %v below [-2, 0] above [-1, 0] interior [0, 0] : (tensor<2x3xf32>, tensor<f32>) -> tensor<*xf32>
  return
}

// -----

func.func @border_of_nothing(%x: tensor<0xf32>) {
  // expected-error @+1 {{a padded axis needs 1 element, but has 0}}
  %0 = ng.border_pad %x edge below [1] above [0] : tensor<0xf32> -> tensor<*xf32>
  return
}

// -----

func.func @gather_from_nothing(%x: tensor<0xf32>, %i: tensor<2xi32>) {
  // expected-error @+1 {{cannot gather 2 elements from an axis of size 0}}
  %0 = ng.gather %x, %i axis 0 : (tensor<0xf32>, tensor<2xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @gather_elements_sizes(%x: tensor<2x3xf32>, %i: tensor<3x3xi32>) {
  // expected-error @+1 {{indices have size 3 on axis 0, but the input has 2}}
  %0 = ng.gather_elements %x, %i axis 1 : (tensor<2x3xf32>, tensor<3x3xi32>) -> tensor<*xf32>
  return
}

// -----

func.func @sequence_lengths(%x: tensor<2x3xf32>, %n: tensor<3xi32>) {
  // expected-error @+1 {{the batch has size 2, but there are 3 lengths}}
  %0 = ng.reverse_sequence %x, %n batch_axis 0 sequence_axis 1 : (tensor<2x3xf32>, tensor<3xi32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @one_hot_axis(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axis 3 is out of range for rank 3}}
  %0 = ng.one_hot %x axis 3 depth 2 : tensor<2x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @embedding_rank(%x: tensor<3xf32>) {
  // expected-error @+1 {{weights must have rank 2, but has rank 1}}
  %0 = ng.embedding_lookup %x, %x : (tensor<3xf32>, tensor<3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @axis_out_of_range(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axis 2 is out of range for rank 2}}
  %0 = ng.sum %x axes [2] : tensor<2x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @negative_axis(%x: tensor<*xf32>) {
  // expected-error @+1 {{axis -1 is out of range}}
  %0 = ng.reverse %x axes [-1] : tensor<*xf32>
  return
}

// -----

func.func @axes_out_of_order(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axes [1, 0] must be distinct and ascending}}
  %0 = ng.softmax %x axes [1, 0] : tensor<2x3xf32>
  return
}

// -----

func.func @index_type(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{must be tensor of 32-bit signless integer or 64-bit signless integer values}}
  %0 = ng.arg_max %x axis 0 : tensor<2x3xf32> -> tensor<3xi8>
  return
}

// -----

func.func @k_too_large(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot take 3 elements from an axis of size 2}}
  %0:2 = ng.top_k %x axis 0 k 3 : tensor<2x3xf32> -> tensor<*xi32>, tensor<*xf32>
  return
}

// -----

func.func @dot_sizes(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{cannot contract an axis of size 3 with one of size 2}}
  %0 = ng.dot %x, %x : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @dot_rank(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{an operand of rank 2 cannot have 1 batch axes and 2 contracted axes}}
  %0 = ng.dot %x, %x contract 2 batch 1 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @dot_batch(%x: tensor<2x3xf32>, %y: tensor<4x3xf32>) {
  // expected-error @+1 {{the operands' batch sizes are 2 and 4}}
  %0 = ng.dot %x, %y batch 1 : (tensor<2x3xf32>, tensor<4x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @convolution_rank(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{needs operands of rank 3 or more, not 2}}
  %0 = ng.convolution %x, %x <> : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @convolution_channels(%x: tensor<1x4x5xf32>, %w: tensor<2x3x1xf32>) {
  // expected-error @+1 {{the input has 4 channels, but the filters take 3}}
  %0 = ng.convolution %x, %w <> : (tensor<1x4x5xf32>, tensor<2x3x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @convolution_groups(%x: tensor<1x4x5xf32>, %w: tensor<3x2x1xf32>) {
  // expected-error @+1 {{3 filters do not divide into 2 groups}}
  %0 = ng.convolution %x, %w <> groups 2 : (tensor<1x4x5xf32>, tensor<3x2x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @window_rank(%x: tensor<1x4x5xf32>, %w: tensor<2x4x1xf32>) {
  // expected-error @+1 {{each list of the window must have 1 entries}}
  %0 = ng.convolution %x, %w <strides = [1, 1]> : (tensor<1x4x5xf32>, tensor<2x4x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @window_stride(%x: tensor<1x4x5xf32>, %w: tensor<2x4x1xf32>) {
  // expected-error @+1 {{stride, dilation and data dilation [0, 1, 1] must be at least 1}}
  %0 = ng.convolution %x, %w <strides = [0]> : (tensor<1x4x5xf32>, tensor<2x4x1xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @window_is_empty(%x: tensor<1x4x5xf32>, %w: tensor<2x4x0xf32>) {
  // expected-error @+1 {{a window needs a size of at least 1, not 0}}
  %0 = ng.convolution %x, %w <> : (tensor<1x4x5xf32>, tensor<2x4x0xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @window_does_not_fit(%x: tensor<1x4x5xf32>, %w: tensor<2x4x3xf32>) {
  // expected-error @+1 {{a window that spans 7 does not fit in a padded size of 5}}
  %0 = ng.convolution %x, %w <dilations = [3]> : (tensor<1x4x5xf32>, tensor<2x4x3xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @pool_sizes(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{sizes [2] must have 2 entries}}
  %0 = ng.max_pool %x [2] <> : tensor<2x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @pool_crops(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{a pool has no data dilation and no negative padding}}
  %0 = ng.sum_pool %x [1, 1] <pad_below = [0, -1]> : tensor<2x3xf32> -> tensor<*xf32>
  return
}

// -----

func.func @delta_shape(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axis 1 of delta must have size 2, but has size 3}}
  %0 = ng.max_pool_backprop %x, %x [1, 2] <> : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @dynamic_filters(%w: tensor<?x4x1xf32>, %d: tensor<1x4x5xf32>) {
  // expected-error @+1 {{the filters must have a static shape}}
  %0 = ng.convolution_backprop_data %w, %d [1, 4, 5] <> : (tensor<?x4x1xf32>, tensor<1x4x5xf32>) -> tensor<1x4x5xf32>
  return
}

// -----

func.func @cross_entropy_labels(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  // expected-error @+1 {{axis 1 of labels must have size 3, but has size 4}}
  %0 = ng.softmax_cross_entropy %x, %y axes [1] : (tensor<2x3xf32>, tensor<2x4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @attention_key(%x: tensor<2x3xf32>, %y: tensor<2x4xf32>) {
  // expected-error @+1 {{axis 1 of key must have size 3, but has size 4}}
  %0 = ng.attention %x, %y, %x scale 1.0 : (tensor<2x3xf32>, tensor<2x4xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @attention_value(%x: tensor<2x3xf32>, %y: tensor<5x3xf32>) {
  // expected-error @+1 {{axis 0 of value must have size 2, but has size 5}}
  %0 = ng.attention %x, %x, %y scale 1.0 : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<5x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @attention_mask(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{axis 1 of mask must have size 2, but has size 3}}
  %0 = ng.attention %x, %x, %x mask %x scale 1.0 : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @attention_without_heads(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{needs operands of rank 3 or more}}
  %0 = ng.attention %x, %x, %x scale 1.0 heads_inner : (tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @rms_norm_scale(%x: tensor<2x3xf32>, %v: tensor<2xf32>) {
  // expected-error @+1 {{axis 0 of scale must have size 3, but has size 2}}
  %0 = ng.rms_norm %x, %v axis 1 epsilon 0.1 : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @layer_norm_scale(%x: tensor<2x3xf32>, %v: tensor<2xf32>) {
  // expected-error @+1 {{axis 0 of scale must have size 3, but has size 2}}
  %0 = ng.layer_norm %x, %v, %v axis 1 epsilon 0.1 : (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @batch_norm_channels(%x: tensor<2x3xf32>, %v: tensor<2xf32>) {
  // expected-error @+1 {{there are 3 channels, but a parameter has 2 elements}}
  %0:3 = ng.batch_norm_training %x, %v, %v epsilon 0.1 : (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>)
  return
}

// -----

func.func @lrn_without_channels(%x: tensor<2xf32>) {
  // expected-error @+1 {{the channel axis 1 is out of range for rank 1}}
  %0 = ng.lrn %x size 1 alpha 1.0 beta 1.0 bias 1.0 : tensor<2xf32>
  return
}

// -----

func.func @lrn_size(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{size [0] must be at least 1}}
  %0 = ng.lrn %x size 0 alpha 1.0 beta 1.0 bias 1.0 : tensor<2x3xf32>
  return
}

// -----

func.func @lstm_partial_layer(%any: tensor<*xf32>) {
  // expected-error @+1 {{needs five operands for each layer}}
  %0:3 = ng.lstm %any, %any, %any : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @lstm_gates(%any: tensor<*xf32>, %w: tensor<2x3xf32>) {
  // expected-error @+1 {{axis 1 of hidden_weights must have size 8, but has size 3}}
  %0:3 = ng.lstm %any, %any, %any, %any, %w, %any : (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<*xf32>, tensor<2x3xf32>, tensor<*xf32>) -> (tensor<*xf32>, tensor<*xf32>, tensor<*xf32>)
  return
}

// -----

func.func @quantize_scale(%x: tensor<2x3xf32>, %s: tensor<2xf32>, %z: tensor<3xi8>) {
  // expected-error @+1 {{axis 0 of scale must have size 3, but has size 2}}
  %0 = ng.quantize %x, %s, %z axes [1] up : (tensor<2x3xf32>, tensor<2xf32>, tensor<3xi8>) -> tensor<2x3xi8>
  return
}

// -----

func.func @dequantize_offset(%q: tensor<2xi8>, %s: tensor<f32>, %z: tensor<ui8>) {
  // expected-error @+1 {{operands must share one element type}}
  %0 = ng.dequantize %q, %s, %z axes [] : (tensor<2xi8>, tensor<f32>, tensor<ui8>) -> tensor<2xf32>
  return
}

// -----

func.func @quantized_scales(%q: tensor<1x1x1xi8>, %s: tensor<2xf32>) {
  // expected-error @+1 {{axis 0 of a scale must have size 1, but has size 2}}
  %0 = ng.quantized_convolution %q, %q, %s <> : (tensor<1x1x1xi8>, tensor<1x1x1xi8>, tensor<2xf32>) -> tensor<1x1x1xi8>
  return
}

// -----

func.func @mask_probability(%t: tensor<i1>) {
  // expected-error @+1 {{the probability must lie between 0 and 1}}
  %0 = ng.generate_mask %t [2] seed 1 probability 1.5 : tensor<i1> -> tensor<2xf32>
  return
}

// -----

func.func @sparse_constant() {
  // expected-error @+1 {{value must be dense or a dense_resource}}
  %0 = ng.constant sparse<0, 1.0> : tensor<1xf32>
  return
}

// -----

func.func @missing_resource() {
  // expected-error @+1 {{needs 8 bytes, but resource 'absent' holds 0}}
  %0 = ng.constant dense_resource<absent> : tensor<2xf32>
  return
}

// -----

func.func @fusion_arguments(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{body must take the types of the operands}}
  ng.fusion(%x) : (tensor<2x3xf32>) -> () { ng.yield }
  return
}

// -----

func.func @fusion_results() {
  // expected-error @+1 {{body must yield the types of the results}}
  %0 = ng.fusion() : () -> tensor<2x3xf32> { ng.yield }
  return
}

// -----

// expected-error @+1 {{'ng.name' must be a string}}
func.func private @name_is_no_string(tensor<2x3xf32> {ng.name = 1})

// -----

// expected-error @+1 {{'ng.dims' must hold one string for each axis}}
func.func private @dims_count(tensor<2x3xf32> {ng.dims = ["n"]})

// -----

// expected-error @+1 {{unknown attribute 'ng.nmae'}}
func.func private @unknown_attribute(tensor<2x3xf32> {ng.nmae = "x"})

// -----

func.func @scatter_widths(%x: tensor<4x2xf32>, %rows: tensor<3xi64>, %updates: tensor<3x1xf32>) {
  // expected-error @+1 {{updates}}
  %0 = ng.scatter %x, %rows, %updates : (tensor<4x2xf32>, tensor<3xi64>, tensor<3x1xf32>) -> tensor<4x2xf32>
  return
}

// -----

func.func @cumulate_narrow_floats(%x: tensor<1x4x1xf16>) {
  // expected-error @+1 {{cannot combine f16 or bf16}}
  %0 = ng.cumulate sum %x : tensor<1x4x1xf16> -> tensor<1x4x1xf16>
  return
}

// -----

func.func @bitcast_widths(%x: tensor<4xf32>) {
  // expected-error @+1 {{the element types must have the same width}}
  %0 = ng.bitcast %x : tensor<4xf32> -> tensor<4xi64>
  return
}
